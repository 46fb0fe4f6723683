/**
 * The one lock that keeps site-wide work apart. A run holds it until the run ends, whatever becomes of its instances,
 * and `CurrentRun.guard` fences its writes. Time alone never frees it. Workflows take it with `takeLock`.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { GuardFailed, Write } from "./Batch.ts"
import type { CurrentRun } from "./Steps.ts"
import type { StorageError } from "./StorageError.ts"
import type { Definition } from "./Workflow.ts"

export const LockHolder = Schema.Struct({ runId: Schema.String, workflow: Schema.String })
export type LockHolder = typeof LockHolder.Type

export class Locks extends Context.Service<
  Locks,
  {
    /** Takes the lock if it is free, and says who holds it now. */
    readonly acquire: Effect.Effect<LockHolder, GuardFailed | StorageError, CurrentRun>
    readonly release: Effect.Effect<void, GuardFailed | StorageError, CurrentRun>
    readonly holder: Effect.Effect<LockHolder | undefined, StorageError>
    /** A guard named "lock", for writes that must not happen during these Workflows. Its detail is the holder's name. */
    notHeldBy(...definitions: ReadonlyArray<Definition>): Write
  }
>()("pawl/platform/Locks") {}

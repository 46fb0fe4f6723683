/** The objects that make the calls. Each has six connections of its own, so a slow app holds up no other. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"

export interface Wakeup {
  readonly app: string
  readonly sender: string
  /** When the invocation must be over. */
  readonly endsAt: number
}

export class Senders extends Context.Service<
  Senders,
  {
    /** Has a sender take and send the app's due jobs, and waits until it finds none. */
    work(wakeup: Wakeup): Effect.Effect<void, StorageError>
  }
>()("pawl/cron/Senders") {}

/** What a layer runs inside each sender object. */
export type SenderProgram<R> = (wakeup: Wakeup) => Effect.Effect<void, StorageError, R>

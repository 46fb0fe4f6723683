import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { EngineUnavailable } from "./Instances.ts"
import type { Payload } from "./Workflow.ts"

export interface OpenInstance {
  readonly workflow: string
  readonly payload: Payload
}

export interface LocalEngine {
  /** How many instances may be open at once. */
  readonly capacity: number
  readonly open: Effect.Effect<ReadonlyArray<OpenInstance>>
  free(instances: ReadonlyArray<OpenInstance>): Effect.Effect<void, EngineUnavailable>
}

/** Present only under `pawl dev`, whose engine holds three file descriptors for each instance until it is deleted. */
export const LocalEngine = Context.Reference<LocalEngine | undefined>("pawl/platform/LocalEngine", {
  defaultValue: () => undefined,
})

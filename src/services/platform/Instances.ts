/** The Workflow bindings. An instance is one attempt at a run. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { messageOf } from "../../lib/platform/ErrorMessage.ts"
import type { Payload } from "./Workflow.ts"

export class EngineUnavailable extends Schema.TaggedError<EngineUnavailable>()("EngineUnavailable", {
  cause: Schema.Defect(),
}) {
  override get message(): string {
    return `The Workflow engine did not answer: ${messageOf(this.cause)}`
  }
}

export type InstanceState =
  | { readonly _tag: "Alive" }
  | { readonly _tag: "Terminated" }
  | { readonly _tag: "Gone"; readonly reason: string }

export const instanceId = ({ runId, attempt }: Pick<Payload, "runId" | "attempt">): string => `${runId}-${attempt}`

export class Instances extends Context.Service<
  Instances,
  {
    /** `full`: the engine has no room now, and the run should stay queued. */
    create(workflow: string, payload: Payload): Effect.Effect<"created" | "exists" | "full", EngineUnavailable>
    state(workflow: string, payload: Payload): Effect.Effect<InstanceState, EngineUnavailable>
    /** The local engine resumes an instance after a restart only when prodded. The hosted one needs nothing. */
    wake(workflow: string, payload: Payload): Effect.Effect<void, EngineUnavailable>
  }
>()("pawl/platform/Instances") {}

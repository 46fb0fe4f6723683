import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

/** It leaves out the run's params and error, which may quote a signed address or a draft. */
export interface FailureAlert {
  /** The same in every delivery of one failure. */
  readonly id: string
  readonly event: "run.failed"
  /** One line, under the key that chat services read. */
  readonly text: string
  readonly run: {
    readonly id: string
    readonly workflow: string
    readonly subject: string | null
    readonly step: string | null
    readonly failedAt: string
  }
}

export class AlertNotDelivered extends Schema.TaggedError<AlertNotDelivered>()("AlertNotDelivered", {
  message: Schema.String,
}) {}

export class FailureAlerts extends Context.Service<
  FailureAlerts,
  { send(alert: FailureAlert): Effect.Effect<void, AlertNotDelivered> }
>()("pawl/platform/FailureAlerts") {}

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"

export interface Webhook {
  readonly url: Redacted.Redacted
  /** Signs each message, as Standard Webhooks describes. */
  readonly key?: Redacted.Redacted<Uint8Array> | undefined
}

export class Webhooks extends Context.Service<
  Webhooks,
  {
    /** One attempt. `id` is the same in each attempt at one message. The status is 0 if no reply came. */
    post(
      to: Webhook,
      id: string,
      message: unknown,
    ): Effect.Effect<{ readonly status: number; readonly retryAt?: number | undefined }>
  }
>()("pawl/platform/Webhooks") {}

/** Where failed runs are reported, if anywhere. */
export const FailureWebhook = Context.Reference<Webhook | undefined>("pawl/platform/FailureWebhook", {
  defaultValue: () => undefined,
})

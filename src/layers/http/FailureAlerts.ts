import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { AlertNotDelivered, FailureAlerts } from "../../services/platform/FailureAlerts.ts"
import { Webhooks } from "../../services/platform/Webhooks.ts"

/** Without an address, alerts go nowhere. */
export const layer = (url: string | undefined): Layer.Layer<FailureAlerts, never, Webhooks> =>
  Layer.effect(
    FailureAlerts,
    Effect.map(Webhooks, (webhooks) =>
      FailureAlerts.of({
        send: Effect.fnUntraced(function* (alert) {
          if (!url) return
          // Slack and its kind read `text`; Discord reads `content`.
          const status = yield* webhooks.post({ url: Redacted.make(url) }, alert.id, { ...alert, content: alert.text })
          if (status >= 200 && status < 300) return
          const cause = status === 0 ? "could not be reached" : `answered ${status}`
          return yield* new AlertNotDelivered({ message: `The alert webhook ${cause}.` })
        }),
      }),
    ),
  )

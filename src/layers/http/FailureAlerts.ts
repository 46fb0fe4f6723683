import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpBody from "effect/http/HttpBody"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import { AlertNotDelivered, FailureAlerts } from "../../services/platform/FailureAlerts.ts"

const timeout = "10 seconds"

// A webhook's address is its secret, so no message or span may quote it.
const notDelivered = (cause: string) => new AlertNotDelivered({ message: `The alert webhook ${cause}.` })

/** Posts each alert as JSON. Without an address, alerts go nowhere. */
export const layer = (url: string | undefined): Layer.Layer<FailureAlerts, never, HttpClient.HttpClient> =>
  Layer.effect(
    FailureAlerts,
    Effect.map(HttpClient.HttpClient, (client) => ({
      send: (alert) =>
        url
          ? HttpClient.withScope(client)
              // Slack and its kind read `text`; Discord reads `content`.
              .post(url, { body: HttpBody.jsonUnsafe({ ...alert, content: alert.text }) })
              .pipe(
                Effect.scoped,
                Effect.timeout(timeout),
                Effect.mapError(() => notDelivered("could not be reached")),
                Effect.filterOrFail(
                  ({ status }) => status >= 200 && status < 300,
                  ({ status }) => notDelivered(`answered ${status}`),
                ),
                Effect.provideService(FetchHttpClient.RequestInit, { redirect: "manual" }),
                Effect.withTracerEnabled(false),
              )
          : Effect.void,
    })),
  )

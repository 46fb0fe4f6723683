import * as Effect from "effect/Effect"
import { Unavailable } from "../../../src/services/platform/Refusals.ts"

/** Longer than the 25 seconds for which the site itself retries a save. */
const patienceMs = 30_000

/** A poor mobile connection. */
const bytesPerMs = 10

/** Gives up on a request of about so many bytes, which a browser would wait for indefinitely. It may yet arrive. */
export const inTime =
  (bytes = 0) =>
  <A, E>(call: Effect.Effect<A, E>): Effect.Effect<A, E | Unavailable> =>
    Effect.timeoutOrElse(call, {
      duration: patienceMs + Math.ceil(bytes / bytesPerMs),
      orElse: () => Effect.fail(new Unavailable({ message: "The site did not answer in time." })),
    })

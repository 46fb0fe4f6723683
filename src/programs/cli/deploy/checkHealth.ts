import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as Schedule from "effect/Schedule"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import type { WorkerName } from "../../../services/cli/Endpoints.ts"
import { explain } from "../explain.ts"

const probes = { cron: "/control/jobs", site: "/api/health" }

// A new hostname waits for its DNS record and its certificate.
const whileArriving = Schedule.spaced("5 seconds").pipe(Schedule.upTo({ times: 24 }))

/** `token` is one that this deploy set. Without it, a cron Worker that asks for one is as much as can be seen. */
export const checkHealth = (
  worker: WorkerName,
  url: string,
  token: string | undefined,
): Effect.Effect<void, CommandFailed, HttpClient.HttpClient> =>
  Effect.gen(function* () {
    const headers = token === undefined ? {} : { authorization: `Bearer ${token}` }
    const reply = yield* HttpClient.get(url + probes[worker], { headers })
    const text = yield* reply.text
    const isPawls = reply.headers["content-type"]?.includes("json") ?? false
    if (isPawls && (reply.status === 200 || (worker === "cron" && token === undefined && reply.status === 401))) return
    return yield* new CommandFailed({ message: `it answers ${reply.status}${isPawls ? ` ${text.slice(0, 300)}` : ""}` })
  }).pipe(
    Effect.timeoutOrElse({
      duration: "15 seconds",
      orElse: () => new CommandFailed({ message: "it does not answer" }),
    }),
    Effect.retry(whileArriving),
    Effect.mapError(
      (error) =>
        new CommandFailed({
          message: `The ${worker} Worker is deployed, but ${url + probes[worker]} fails its check: ${explain(error)}`,
        }),
    ),
  )

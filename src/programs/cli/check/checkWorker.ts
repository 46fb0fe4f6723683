/** Runs one Worker's checks. What comes out may be posted in public, so it names no address and holds no secret. */
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import { redact } from "../../../../fence/src/secrets.ts"
import { type Endpoint, Endpoints, type WorkerName } from "../../../services/cli/Endpoints.ts"
import type { Output } from "../../../services/cli/Output.ts"
import { couldNotCheck } from "./couldNotCheck.ts"
import { cronChecks } from "./cronChecks.ts"
import { siteChecks } from "./siteChecks.ts"
import { type Check, type Verdict } from "./verdict.ts"

export interface Checked extends Verdict {
  readonly worker: WorkerName
  readonly name: string
}

/** An error may name hosts other than the Worker's: its IP address, those of its certificate, or a fence's gate. */
const addresses = [
  /\b[a-z]+:\/\/\S*[^\s.,:]/g,
  /(?<=ENOTFOUND |EAI_AGAIN )[\w.-]*\w/g,
  /\b\d{1,3}(?:\.\d{1,3}){3}\b/g,
  /(?<![\w:])(?=[\da-f:]*::|(?:[\da-f]+:){7})[\da-f:]{3,}/gi,
  // Cloudflare's error codes, such as instance.not_found, have an underscore, and stay.
  /(?<![\w-]|\w\.)(?:[\w.+-]+@)?(?:[a-z\d-]+\.)+[a-z]{2,}(?![\w-]|\.\w)/gi,
]

/** A shorter token is a mistake, and would mask parts of ordinary words. */
const shortestSecret = 8

const withoutSecrets = (text: string, { url, token }: Endpoint): string =>
  addresses
    .reduce(
      (rest, address) => rest.replace(address, "[address]"),
      redact(
        text,
        [Redacted.value(token)].filter(({ length }) => length >= shortestSecret),
        500,
      ),
    )
    .replaceAll(new URL(url).hostname, "[address]")
    // Long enough for a key. The ids of runs have dashes, and stay.
    .replace(/[\w+/=]{32,}/g, (word) => (/\d/.test(word) ? "[secret]" : word))

/** The slowest reply is doctor's, which waits 20 s for each of two probes. One that takes longer is lost. */
const replyTimeout = "45 seconds"

const forChecks = (client: HttpClient.HttpClient): HttpClient.HttpClient =>
  HttpClient.transform(client, (reply, request) =>
    reply.pipe(
      // Following a redirect would drop the token, and hide what stands before the Worker.
      Effect.provideService(FetchHttpClient.RequestInit, { redirect: "manual" }),
      Effect.timeoutOrElse({
        duration: replyTimeout,
        orElse: () =>
          new HttpClientError.HttpClientError({
            reason: new HttpClientError.TransportError({ request, cause: new Error(`${replyTimeout} passed.`) }),
          }),
      }),
    ),
  )

// Just after a deploy, a request may still reach the version before.
const whileArriving = { schedule: Schedule.spaced("2 seconds"), times: 2 }

/** Runs around each check, to show progress. */
export type Watch = (check: Effect.Effect<Checked>) => Effect.Effect<Checked>

export const checkWorker = Effect.fnUntraced(function* (
  worker: WorkerName,
  endpoint: Endpoint,
  isQuick: boolean,
  watch: Watch = (check) => check,
) {
  const found = { find: () => Effect.succeed(endpoint), present: Effect.succeed([worker]), announce: () => Effect.void }
  const checks = yield* Effect.gen(function* () {
    return worker === "cron" ? yield* cronChecks(isQuick) : yield* siteChecks
  }).pipe(
    Effect.provideService(Endpoints, found),
    Effect.updateService(HttpClient.HttpClient, forChecks),
    Effect.retry(whileArriving),
    Effect.timeout("25 seconds"),
    Effect.catch((error) =>
      Effect.succeed<ReadonlyArray<Check>>([{ name: worker, quick: true, run: Effect.fail(error) }]),
    ),
  )
  return yield* Effect.forEach(
    checks.filter(({ quick }) => quick || !isQuick),
    ({ name, run }) =>
      run.pipe(
        Effect.timeout(isQuick ? "1 minute" : "270 seconds"),
        Effect.catch((error) => Effect.succeed(couldNotCheck(worker, error))),
        // Advice is in Pawl's own words, and quotes no error.
        Effect.map((verdict): Checked => ({
          worker,
          name,
          ...verdict,
          detail: withoutSecrets(verdict.detail, endpoint),
        })),
        watch,
      ),
    { concurrency: "unbounded" },
  )
})

const tones = { ok: "good", failed: "bad", "not-applicable": "faint" } as const

/** One cause, such as a token that may not operate, can fail many checks. It is spelt out once. */
export const tableOf = ({ paint, table }: Output["Service"], checks: ReadonlyArray<Checked>): string =>
  table(
    [],
    checks.flatMap(({ name, status, detail, advice }) => {
      const row = (text: string) => [paint(tones[status], status.replace("-", " ")), name, text]
      if (advice === undefined) return [row(detail)]
      const first = checks.find((other) => other.detail === detail && other.advice === advice)!
      return first.name === name ? [row(detail), ["", "", advice]] : [row(`The same as for ${first.name}.`)]
    }),
  )

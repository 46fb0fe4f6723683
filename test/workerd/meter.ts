/** The site as it is deployed, on bindings that count what Cloudflare would bill and wait for. */
import { env } from "cloudflare:workers"
import * as Effect from "effect/Effect"
import * as Clock from "effect/Clock"
import { fetchHandler, oncePerIsolate } from "../../src/layers/cloudflare/Entrypoints.ts"
import * as Site from "../../src/layers/cloudflare/site/Site.ts"
import { publishDocument } from "../../src/programs/site/workflows/publishDocument/publishDocument.ts"
import { serveSite } from "../../src/programs/site/serve.ts"
import { StepEngine } from "../../src/services/platform/StepEngine.ts"

const origin = "https://site.example"
const token = "the-deployment's-own-token-0123456789"

let counts: Record<string, number> = {}
const pending = new Set<Promise<unknown>>()

const count = (name: string, amount = 1): void => {
  if (amount > 0) counts[name] = (counts[name] ?? 0) + amount
}

const counted = <A>(name: string, call: Promise<A>): Promise<A> => {
  count(name)
  pending.add(call)
  return call.finally(() => pending.delete(call))
}

const withRows = (results) => {
  for (const { meta } of [results].flat()) {
    count("rowsRead", meta.rows_read)
    count("rowsWritten", meta.rows_written)
  }
  return results
}

const instances: Array<unknown> = []

const bindings = {
  DB: {
    prepare: (sql: string) => ({
      bind: (...values) => {
        const statement = env.DB.prepare(sql).bind(...values)
        return { statement, all: () => counted("roundTrips", statement.all().then(withRows)) }
      },
    }),
    batch: (bound) => counted("roundTrips", env.DB.batch(bound.map(({ statement }) => statement)).then(withRows)),
  },
  BLOBS: {
    get: (...request) => counted("blobReads", env.BUCKET.get(...request)),
    put: (...request) => counted("blobWrites", env.BUCKET.put(...request)),
  },
  KEEPER: { getByName: () => ({ wake: async () => count("objectRequests") }) },
  PUBLISH: { create: async ({ params }) => void instances.push(params) },
  SITE_ADMIN_TOKEN: token,
  SITE_ORIGIN: origin,
}

const services = oncePerIsolate(Site.layer(bindings, [publishDocument.definition]))
const serve = fetchHandler(serveSite, services)

export const run = (effect) => Effect.runPromiseWith(services())(effect)

/** Gives the reply's text. */
export const request = async (path: string, json?: unknown, method = json ? "POST" : "GET"): Promise<string> => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  const reply = await serve(new Request(origin + path, { method, headers, body: json ? JSON.stringify(json) : null }))
  const text = await reply.text()
  if (!reply.ok) throw new Error(`${path}: ${reply.status} ${text}`)
  return text
}

const countingEngine = StepEngine.of({
  do: (_name, _settings, attempt) => (count("steps"), Effect.orDie(attempt)),
  sleep: () => Effect.die("A publish does not sleep."),
  recordingDelay: Effect.never,
})

/** The clock stands still, since a run that takes over a second records more of its steps. */
export const runPublishes = () =>
  run(
    Clock.clockWith((clock) => {
      const now = clock.currentTimeMillisUnsafe()
      return Effect.forEach(instances.splice(0), publishDocument.execute).pipe(
        Effect.provideService(StepEngine, countingEngine),
        Effect.provideService(Clock.Clock, Object.create(clock, { currentTimeMillisUnsafe: { value: () => now } })),
      )
    }),
  )

/** What `work` costs, with all that it leaves going on in the background. A count of zero is left out. */
export const costOf = async (work: () => Promise<unknown>): Promise<Record<string, number>> => {
  counts = {}
  await work()
  while (pending.size > 0) await Promise.all(pending)
  return { ...counts }
}

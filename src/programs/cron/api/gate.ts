import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Schedule from "effect/Schedule"
import { jobByPath, notAJob } from "../../../../fence/src/protocol.ts"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { Catalog, type CatalogJob } from "../../../services/cron/Catalog.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { isWorthRetrying, Ledger } from "../../../services/cron/Ledger.ts"
import { pickJob } from "../../../lib/cron/rules/Routing.ts"
import { NotFound } from "../../../services/platform/Refusals.ts"
import { askExisting, askJob } from "../shards.ts"
import { appOfGate, originOf } from "./auth.ts"
import { demand } from "./callers.ts"

/**
 * The fence asks once, so a restart of the ledger would otherwise leave a good run unresolved. Each command is safe to
 * repeat, and this ends well within the fence's 10 s.
 */
const gateBudget = { schedule: Schedule.exponential("100 millis"), times: 4, while: isWorthRetrying }

interface Hints {
  readonly kind: string
  readonly path?: string
  readonly schedule?: string
  readonly slot?: number
}

/** A fence names its job where a rewrite has changed the path, so only the query is taken from the call. */
const routeCalled = (named: CatalogJob | undefined, called: string): string =>
  named ? named.path.replace(/\?.*/, "") + called.replace(/^[^?]*/, "") : called

const noJob = (job: string, app: string) =>
  Catalog.use(({ redact }) =>
    Effect.fail(new NotFound({ message: `There is no job "${redact(job)}" in the app "${app}".` })),
  )

/**
 * A fence that names a job of the file may still serve several, on one route: the query and the schedule tell them
 * apart. Any other name is left to the ledger, which has the run-time jobs.
 */
const jobMeant = Effect.fnUntraced(function* (app: string, id: string, hints: Hints) {
  const { inFile, onRoute, redact } = yield* Catalog
  const named = inFile(id)
  if (named && named.app !== app) return yield* noJob(id, app)
  if (id !== jobByPath && (named === undefined || hints.path === undefined)) return named?.id ?? id
  const called = hints.path ?? ""
  const path = routeCalled(named, called)
  const job = pickJob(onRoute(app, path), hints.schedule, hints.slot ?? (yield* Clock.currentTimeMillis)) ?? named
  if (job) return job.id
  if (hints.kind === "acquire" && called !== "") yield* (yield* Ledger).call("unknownRoute", { app, path: called })
  return yield* new NotFound({ message: `The jobs file has no job at ${redact(called)} in the app "${app}".` })
})

/** A call with no scheduler's marks, at a path or with a method that no job has, is the app's own business. */
const isNoJob = Effect.fnUntraced(function* (app: string, id: string, called: string, method: string) {
  const { inFile, onRoute } = yield* Catalog
  const named = inFile(id)
  if (id !== jobByPath && named?.app !== app) return false
  return !onRoute(app, routeCalled(named, called)).some((job) => job.method === method || job.scheduler !== undefined)
})

const snapshotIn = Effect.fnUntraced(function* (app: string, job: string) {
  const snapshot = yield* askJob("snapshot", job, {})
  return snapshot?.job.app === app ? snapshot : yield* noJob(job, app)
})

export const gateHandlers = HttpApiBuilder.group(CronApi, "gate", (handlers) =>
  handlers.handleAll({
    command: Effect.fnUntraced(function* ({ params, payload, request }) {
      const app = appOfGate(params.gate) ?? ""
      const unmarked = payload.kind === "acquire" ? payload.unmarked : undefined
      if (unmarked && "path" in payload && (yield* isNoJob(app, params.job, payload.path ?? "", unmarked.method))) {
        return { ok: false, reason: notAJob } as const
      }
      const job = yield* jobMeant(app, params.job, payload)
      if (payload.kind === "probe") {
        if (!(yield* Catalog).jobs.has(job)) yield* snapshotIn(app, job)
        return { ok: true, job } as const
      }
      const command = askJob("gate", job, { app, command: payload, origin: originOf(request) })
      const reply = (yield* Effect.retry(command, gateBudget)) ?? (yield* noJob(job, app))
      const { failsWhen } = (yield* Catalog).appOf({ app })
      return reply.ok && payload.kind === "acquire" && failsWhen ? { ...reply, failsWhen } : reply
    }),

    control: Effect.fnUntraced(function* ({ params, payload }) {
      const { job, gate } = yield* snapshotIn(appOfGate(params.gate) ?? "", params.job)
      if (payload.kind === "status") return { ok: true, state: gate } as const
      yield* demand({ role: "operator" })
      const action =
        payload.kind === "owner" || payload.kind === "resolve" ? payload : { ...payload, scope: "gate" as const }
      const acted = yield* askExisting("act", job.id, { action, operator: yield* CurrentOperator })
      if (acted.ok) return { ok: true, state: acted.gate } as const
      // This route gives the gate's own reasons.
      const reason = acted.reason === "running" ? "unresolved-run" : acted.reason
      return { ok: false, reason, message: acted.message, state: acted.gate } as const
    }),
  }),
)

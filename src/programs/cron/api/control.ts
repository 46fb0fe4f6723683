import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Layer from "effect/Layer"
import { ActionRefused } from "../../../services/cron/ActionRefused.ts"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { type Acted, Ledger, type LedgerInput, type LedgerOperation } from "../../../services/cron/Ledger.ts"
import type { Action } from "../../../lib/cron/rules/Actions.ts"
import { Background } from "../../../services/platform/Background.ts"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { findJob } from "../catalog.ts"
import { doctor } from "../doctor.ts"
import { wakeSenders } from "../tick.ts"
import { handover, rollback } from "../transfer.ts"

const ask = <Name extends LedgerOperation>(operation: Name, input: LedgerInput<Name>) =>
  Ledger.use(({ call }) => call(operation, input))

/** What was queued is sent at once. If that is cut short, the next tick sends it. */
const carryOut = Effect.fnUntraced(function* (acted: Acted) {
  if (!acted.ok) return yield* new ActionRefused({ job: acted.job.id, reason: acted.reason, message: acted.message })
  if (acted.wakeups.length > 0) yield* (yield* Background).run(wakeSenders(acted.wakeups))
  return acted
})

const act = Effect.fnUntraced(function* (job: string, action: Action) {
  yield* findJob(job)
  return yield* carryOut(yield* ask("act", { job, action, operator: yield* CurrentOperator }))
})

const jobs = HttpApiBuilder.group(CronApi, "jobs", (handlers) =>
  handlers.handleAll({
    overview: ({ query: { q, offset = 0, limit = 1000 } }) => ask("overview", { q, offset, limit }),
    detail: ({ params: { job } }) => Effect.andThen(findJob(job), ask("detail", { job })),
    history: ({ params: { job }, query: { before, limit = 100 } }) =>
      Effect.andThen(findJob(job), ask("history", { job, before, limit })),
    stop: ({ params, query: { scope = "ledger", note } }) => act(params.job, { kind: "stop", scope, note }),
    resume: ({ params, query: { scope = "ledger", note } }) => act(params.job, { kind: "resume", scope, note }),
    resolve: ({ params, payload }) => act(params.job, { kind: "reconcile", resume: true, ...payload }),
    cancel: ({ params }) => act(params.job, { kind: "cancel" }),
    run: ({ params }) =>
      Effect.map(act(params.job, { kind: "run" }), ({ state }) => ({
        slot: state.grants.findLast(({ trigger }) => trigger === "manual")?.slot ?? 0,
      })),
    backfill: Effect.fnUntraced(function* ({ params: { job }, payload: { from, to, dryRun } }) {
      yield* findJob(job)
      if (from > to) return yield* new BadRequest({ message: '"from" is after "to".', field: "from" })
      const operator = dryRun ? undefined : yield* CurrentOperator
      const { plan, acted } = yield* ask("backfill", { job, from, to, operator })
      if (acted) yield* carryOut(acted)
      return plan
    }),
    audit: ({ query: { job, before, limit = 100 } }) => ask("audit", { job, before, limit }),
  }),
)

const handovers = HttpApiBuilder.group(CronApi, "handover", (handlers) =>
  handlers.handleAll({
    doctor: ({ params }) => Effect.flatMap(findJob(params.job), doctor),
    shadow: ({ query: { job } }) =>
      Effect.andThen(job === undefined ? Effect.void : findJob(job), ask("shadow", { job })),
    handover: ({ params, query }) => Effect.flatMap(findJob(params.job), (job) => handover(job, query)),
    rollback: ({ params, query }) => Effect.flatMap(findJob(params.job), (job) => rollback(job, query)),
  }),
)

const metrics = HttpApiBuilder.group(CronApi, "metrics", (handlers) =>
  handlers.handleAll({ prometheus: () => ask("metrics", {}) }),
)

export const controlHandlers = Layer.mergeAll(jobs, handovers, metrics)

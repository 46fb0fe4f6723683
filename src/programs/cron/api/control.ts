import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Action } from "../../../lib/cron/rules/Actions.ts"
import { withinReach } from "../../../lib/cron/rules/Roles.ts"
import { ActionRefused } from "../../../services/cron/ActionRefused.ts"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { JobId } from "../../../services/cron/JobsFile.ts"
import { type Acted, type JobOperations, Ledger } from "../../../services/cron/Ledger.ts"
import { BadRequest, Forbidden } from "../../../services/platform/Refusals.ts"
import { doctor } from "../doctor.ts"
import { metrics, overview } from "../overview.ts"
import { bulkByIds, bulkByPrefix, putJobs } from "../runtimeJobs.ts"
import { askExisting, askJob, findJob } from "../shards.ts"
import { handover, rollback } from "../transfer.ts"
import { demand, demandJob } from "./callers.ts"
import { requireInOrder } from "../faults.ts"

const ask = <Name extends keyof JobOperations>(operation: Name, job: string, input: JobOperations[Name][0]) =>
  askExisting(operation, job, input)

const refusalOf = (job: string, { reason, message }: Pick<ActionRefused, "reason" | "message">) =>
  Effect.fail(reason === "forbidden" ? new Forbidden({ message }) : new ActionRefused({ job, reason, message }))

const accepted = (acted: Acted) => (acted.ok ? Effect.succeed(acted) : refusalOf(acted.job.id, acted))

const act = Effect.fnUntraced(function* (job: string, action: Action) {
  return yield* accepted(yield* ask("act", job, { action, operator: yield* CurrentOperator }))
})

const isJobId = Schema.is(JobId)

const jobs = HttpApiBuilder.group(CronApi, "jobs", (handlers) =>
  handlers.handleAll({
    overview: ({ query }) =>
      CurrentOperator.use((caller) =>
        overview({ ...withinReach(caller, query), runtimeOnly: caller.role === "scheduler" }),
      ),
    detail: ({ params }) => ask("detail", params.job, {}),
    history: ({ params, query: { before, limit = 100 } }) => ask("history", params.job, { before, limit }),
    putMany: ({ payload }) => putJobs(payload.jobs, (index, field) => `jobs.${index}.${field}`),
    put: Effect.fnUntraced(function* ({ params: { job: id }, payload }) {
      if (!isJobId(id)) {
        return yield* new BadRequest({
          message: "A job's id is up to 200 letters, digits, dots, dashes and underscores.",
          field: "job",
        })
      }
      if ((payload.id ?? id) !== id)
        return yield* new BadRequest({ message: '"id" in the body is not the id in the path.', field: "id" })
      const { created, refused } = yield* putJobs([{ ...payload, id }], (_, field) => field)
      if (refused[0]) return yield* refusalOf(id, refused[0])
      return created > 0 ? ({ ok: true, id, created: true } as const) : ({ ok: true, id, created: false } as const)
    }),
    delete: Effect.fnUntraced(function* ({ params }) {
      const acted = yield* askJob("act", params.job, { action: { kind: "delete" }, operator: yield* CurrentOperator })
      if (acted) yield* accepted(acted)
      return { ok: true, existed: acted !== undefined } as const
    }),
    bulk: Effect.fnUntraced(function* ({ payload: { action, ids, prefix, source, after, note } }) {
      if (action !== "read") yield* demand({ role: action === "delete" ? "admin" : "operator", scheduler: true })
      const bulk = { action, note, operator: yield* CurrentOperator }
      if (ids !== undefined && prefix === undefined) return yield* bulkByIds(bulk, ids)
      if (prefix !== undefined && ids === undefined && action !== "read")
        return yield* bulkByPrefix(bulk, { prefix, source }, after)
      return yield* new BadRequest({
        message: 'Give either "ids" or "prefix". To read by prefix, list the jobs.',
        field: "ids",
      })
    }),
    stop: ({ params, query: { scope = "ledger", note } }) => act(params.job, { kind: "stop", scope, note }),
    resume: ({ params, query: { scope = "ledger", note } }) => act(params.job, { kind: "resume", scope, note }),
    resolve: ({ params, payload }) => act(params.job, { kind: "reconcile", ...payload }),
    cancel: ({ params }) => act(params.job, { kind: "cancel" }),
    run: ({ params }) => Effect.map(act(params.job, { kind: "run" }), ({ slots }) => ({ slot: slots?.[0] ?? 0 })),
    backfill: Effect.fnUntraced(function* ({ params, payload: { from, to, dryRun } }) {
      yield* requireInOrder(from, to)
      const { plan, acted } = yield* ask("backfill", params.job, {
        from,
        to,
        operator: dryRun ? undefined : yield* CurrentOperator,
      })
      if (acted) yield* accepted(acted)
      return plan
    }),
    audit: Effect.fnUntraced(function* ({ query: { job, before, limit = 100 } }) {
      return yield* (yield* Ledger).call("audit", { job, apps: (yield* CurrentOperator).apps, before, limit })
    }),
  }),
)

/** A viewer may ask where a handover or a rollback stands. */
const jobToMove = (id: string, { dryRun, probe }: Partial<Record<"dryRun" | "probe", boolean | undefined>>) =>
  Effect.andThen(dryRun && !probe ? Effect.void : demand({ role: "operator" }), findJob(id))

const handovers = HttpApiBuilder.group(CronApi, "handover", (handlers) =>
  handlers.handleAll({
    doctor: ({ params, query }) => Effect.flatMap(findJob(params.job), (job) => doctor(job, query.probe ?? false)),
    shadow: Effect.fnUntraced(function* ({ query }) {
      const caller = yield* CurrentOperator
      if (query.job !== undefined) yield* demandJob(caller, query.job)
      const job = query.job === undefined ? undefined : (yield* findJob(query.job)).id
      return yield* (yield* Ledger).call("shadow", { job, apps: caller.apps })
    }),
    handover: ({ params, query }) => Effect.flatMap(jobToMove(params.job, query), (job) => handover(job, query)),
    rollback: ({ params, query }) => Effect.flatMap(jobToMove(params.job, query), (job) => rollback(job, query)),
  }),
)

const prometheus = HttpApiBuilder.group(CronApi, "metrics", (handlers) =>
  handlers.handleAll({ prometheus: () => metrics }),
)

export const controlHandlers = Layer.mergeAll(jobs, handovers, prometheus)

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Schedule from "effect/Schedule"
import { jobByPath } from "../../../../fence/src/protocol.ts"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { isWorthRetrying, Ledger } from "../../../services/cron/Ledger.ts"
import { pickJob } from "../../../lib/cron/rules/Routing.ts"
import { NotFound } from "../../../services/platform/Refusals.ts"
import { appOfGate, originOf } from "./auth.ts"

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

/** A fence that names its job may still serve several, on one route: the query and the schedule tell them apart. */
const findJob = Effect.fnUntraced(function* ({ gate, job: id }: { gate: string; job: string }, hints: Hints) {
  const { jobs, onRoute, redact } = yield* Catalog
  const app = appOfGate(gate) ?? ""
  const named = jobs.get(id)
  if (id !== jobByPath && named?.app !== app) {
    return yield* new NotFound({ message: `The jobs file has no job "${id}" in the app "${app}".` })
  }
  if (named && hints.path === undefined) return named
  const called = hints.path ?? ""
  const path = named ? named.path.replace(/\?.*/, "") + called.replace(/^[^?]*/, "") : called
  const job = pickJob(onRoute(app, path), hints.schedule, hints.slot ?? (yield* Clock.currentTimeMillis)) ?? named
  if (job) return job
  if (hints.kind === "acquire" && called !== "") yield* (yield* Ledger).call("unknownRoute", { app, path: called })
  return yield* new NotFound({ message: `The jobs file has no job at ${redact(called)} in the app "${app}".` })
})

export const gateHandlers = HttpApiBuilder.group(CronApi, "gate", (handlers) =>
  handlers.handleAll({
    command: Effect.fnUntraced(function* ({ params, payload, request }) {
      const { id: job } = yield* findJob(params, payload)
      if (payload.kind === "probe") return { ok: true, job } as const
      const command = (yield* Ledger).call("gate", { job, command: payload, origin: originOf(request) })
      return yield* Effect.retry(command, gateBudget)
    }),

    control: Effect.fnUntraced(function* ({ params, payload }) {
      const ledger = yield* Ledger
      const { id: job } = yield* findJob(params, payload)
      if (payload.kind === "status") return { ok: true, state: (yield* ledger.call("snapshot", { job })).gate } as const
      const action =
        payload.kind === "owner" || payload.kind === "resolve" ? payload : { ...payload, scope: "gate" as const }
      const acted = yield* ledger.call("act", { job, action, operator: yield* CurrentOperator })
      return acted.ok
        ? ({ ok: true, state: acted.gate } as const)
        : ({ ok: false, reason: acted.reason, message: acted.message, state: acted.gate } as const)
    }),
  }),
)

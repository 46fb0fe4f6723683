import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { Conflict, NotFound } from "../../../services/platform/Refusals.ts"
import { type RunFilter, Runs, type RunStatus } from "../../../services/platform/Runs.ts"
import { CurrentActor, permit } from "../../../services/site/Access.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"

const list = Effect.fnUntraced(function* (filter: RunFilter) {
  const actor = yield* CurrentActor
  const seesAll = actor.permissions.includes("operate")
  if (filter.actor !== undefined && filter.actor !== actor.id) yield* permit(actor, "operate")
  const found = yield* (yield* Runs).list({ ...filter, ...(!seesAll && { actor: actor.id }), limit: filter.limit + 1 })
  const { rows, next } = pageOf(found, filter.limit, ({ id }) => id)
  return { runs: rows, next }
})

const get = Effect.fnUntraced(function* (id: string) {
  const actor = yield* CurrentActor
  const run = yield* (yield* Runs).get(id)
  const isHidden = actor.collections !== undefined && run?.token !== actor.token
  if (run === undefined || isHidden) return yield* new NotFound({ message: "No such run. Runs are kept for 30 days." })
  if (run.actor !== actor.id) yield* permit(actor, "operate")
  return run
})

const notFailed = (done: string, status: RunStatus): Conflict =>
  new Conflict({ message: `Only a failed run can be ${done}, and this one is ${status}.` })

const retry = Effect.fnUntraced(function* (id: string) {
  if (yield* (yield* Runs).retry(id)) return { runId: id }
  const { status } = yield* get(id)
  if (status !== "failed") return yield* notFailed("retried", status)
  return yield* new Conflict({ message: "It would fail in the same way. Mend the file, and upload it again." })
})

const dismiss = Effect.fnUntraced(function* (id: string) {
  if (!(yield* (yield* Runs).dismiss(id))) yield* notFailed("dismissed", (yield* get(id)).status)
})

export const runs = HttpApiBuilder.group(SiteApi, "runs", (handlers) =>
  handlers.handleAll({
    list: ({ query: { after, limit = defaultPageSize, ...filter } }) => list({ ...filter, before: after, limit }),
    get: ({ params }) => get(params.id),
    retry: ({ params }) => retry(params.id),
    dismiss: ({ params }) => dismiss(params.id),
  }),
)

import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { JobSummary, Overview, OverviewQuery } from "../../../services/cron/api/Views.ts"
import { minuteMs } from "../../../lib/cron/Cadence.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { Transaction } from "./transactions.ts"
import { summaryOf } from "../../../lib/cron/views/Summary.ts"
import { unknownRouteWarnings } from "./unknownRoutes.ts"

const recentSlots = 15
const ranks = { critical: 0, warning: 1, notice: 2 }

const rankOf = ({ attention }: JobSummary): number => (attention ? ranks[attention.severity] : 3)

const troubleOf = Effect.fnUntraced(function* (tx: Transaction, isActive: boolean) {
  const { settings, apps } = yield* Catalog
  const [oldestAlert] = yield* (yield* LedgerStore).alerts(1)
  const { lastTickAt } = tx.summary()
  const problems = [
    ...settings.problems,
    ...(yield* unknownRouteWarnings(tx)),
    isActive &&
      lastTickAt > 0 &&
      tx.now - lastTickAt > 3 * minuteMs &&
      `The trigger has not fired since ${formatInstant(lastTickAt)}`,
    oldestAlert?.attempts && `The alert webhook has taken nothing since ${formatInstant(oldestAlert.alert.at)}`,
  ]
  const advice = [
    ...[...apps.values()].flatMap(({ warnings }) => warnings),
    isActive && lastTickAt === 0 && "The trigger has not fired yet. A new one can take 15 minutes to start.",
    !settings.alerts && "Set CRON_CONTROL_ALERT_URL to be told when a job needs attention.",
    isActive && !settings.heartbeatUrl && "Set CRON_CONTROL_HEARTBEAT_URL to be told if the trigger itself stops.",
  ]
  const texts = (list: ReadonlyArray<unknown>) => list.filter((each) => typeof each === "string")
  return { problems: texts(problems), advice: texts(advice) }
})

export const overview = Effect.fnUntraced(function* (tx: Transaction, { q = "", offset, limit }: OverviewQuery) {
  const { apps } = yield* Catalog
  const all = tx.reviewAll().map(summaryOf)
  const wanted = q.trim().toLowerCase()
  const matching = all.filter(({ id, path }) => `${id} ${path}`.toLowerCase().includes(wanted))
  const page = matching.sort((a, b) => rankOf(a) - rankOf(b)).slice(offset, offset + limit)
  const ids = page.map(({ id }) => id)
  const recent = Map.groupBy(yield* (yield* LedgerStore).recent(ids, recentSlots), ({ job }) => job)
  const count = (test: (job: JobSummary) => unknown) => all.filter(test).length
  return {
    now: tx.now,
    lastTickAt: tx.summary().lastTickAt || null,
    ...(yield* troubleOf(tx, count(({ mode }) => mode === "active") > 0)),
    apps: Array.from(apps.values(), ({ name, mode, fenced, concurrency, target }) => ({
      name,
      mode,
      fenced,
      concurrency,
      origin: Result.getOrUndefined(target)?.origin ?? null,
    })),
    counts: {
      jobs: all.length,
      matching: matching.length,
      attention: count(({ attention }) => attention),
      running: count(({ status }) => status === "running"),
      vercel: count(({ owner }) => owner === "vercel"),
      cloudflare: count(({ owner }) => owner === "cloudflare"),
    },
    jobs: page.map((job) => ({ ...job, recent: recent.get(job.id) ?? [] })),
  } satisfies Overview
})

/** What `pawl dev` asks of the Workers once they answer. */
import * as Effect from "effect/Effect"
import type { JobsFile } from "../../../services/cron/JobsFile.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { clientOf, httpClientOf } from "../client.ts"

/** Any request arms the site's keeper, which takes up the runs that the last process left unfinished. */
export const wakeSite = Effect.flatMap(httpClientOf("site"), (client) => client.head("/api/health"))

/** Gives a new site its admin. The link works once, and replaces the one from the last start. */
export const signInLink = Effect.flatMap(clientOf("site", SiteApi), ({ people }) => people.localSignIn())

/** A fenced job starts out as Vercel's. No Vercel calls the example app, so its untouched jobs go to Cloudflare. */
export const ownExampleJobs = Effect.fnUntraced(function* ({ apps, jobs }: JobsFile) {
  const { gate } = yield* clientOf("cron", CronApi)
  for (const job of jobs.filter(({ app }) => apps[app]?.fenced)) {
    const params = { gate: `${job.app}-crons`, job: job.id }
    const { state } = yield* gate.control({ params, payload: { kind: "status" } })
    if (state.owner === "cloudflare" || state.lastSlot !== null || state.stopped) continue
    yield* gate.control({ params, payload: { kind: "stop" } })
    yield* gate.control({ params, payload: { kind: "owner", owner: "cloudflare" } })
    yield* gate.control({ params, payload: { kind: "resume" } })
  }
})

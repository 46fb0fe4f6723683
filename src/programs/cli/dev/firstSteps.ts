/** What `pawl dev` asks of the Workers once they answer. */
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import type { JobsFile } from "../../../services/cron/JobsFile.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { clientOf, httpClientOf } from "../client.ts"

/** Any request arms the site's keeper, which takes up the runs that the last process left unfinished. */
export const wakeSite = Effect.flatMap(httpClientOf("site"), (client) => client.head("/api/health"))

/** Gives a new site its admin. The link works once, and replaces the one from the last start. */
export const signInLink = Effect.flatMap(clientOf("site", SiteApi), ({ people }) => people.localSignIn())

/** A link to the wizard that a newly deployed site shows. A site that has an admin is past that. */
export const setupLink = Effect.gen(function* () {
  const { signIn, people } = yield* clientOf("site", SiteApi)
  if ((yield* signIn.needsSetup()).needed) return yield* people.recoverAdmin({ payload: {} })
  yield* (yield* Output).note("This site is set up already. To see the wizard, name a new folder with --state.")
  return yield* signInLink
})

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

/** The site's Worker. */
import { env as bindings } from "cloudflare:workers"
import { fetchHandler, oncePerIsolate, workflowClass } from "./layers/cloudflare/Entrypoints.ts"
import { armOnce, keeperClass } from "./layers/cloudflare/Keeper.ts"
import * as Site from "./layers/cloudflare/site/Site.ts"
import { keeperRound } from "./programs/platform/keeperRound.ts"
import { duties } from "./programs/site/duties.ts"
import { serveSite } from "./programs/site/serve.ts"
import { workflows } from "./programs/site/workflows.ts"

const env = bindings as Site.SiteEnv
const services = oncePerIsolate(
  Site.layer(
    env,
    workflows.map(({ definition }) => definition),
  ),
)
// oxlint-disable-next-line no-unused-vars
const classOf = (name: string) => workflowClass(name, workflows, services)

// One line for each Workflow, as in: export const PublishDocument = classOf("PublishDocument")

export const Keeper = keeperClass(keeperRound(duties), services)

const armKeeper = armOnce(env.KEEPER)
const serve = fetchHandler(serveSite, services)

export default {
  fetch(request) {
    armKeeper()
    return serve(request)
  },
} satisfies ExportedHandler

import * as Context from "effect/Context"
import type * as Redacted from "effect/Redacted"

/** What the deployment says, as against the settings that editors keep. None of it is in a backup. */
export class SiteConfig extends Context.Service<
  SiteConfig,
  {
    /** SITE_ADMIN_TOKEN: a bearer token with every permission. */
    readonly adminToken: Redacted.Redacted | undefined
    /** SITE_ORIGIN: used while the setting `origin` is empty. */
    readonly origin: string
    /** PAWL_LOCAL: running under `pawl dev`. */
    readonly local: boolean
  }
>()("pawl/site/SiteConfig") {}

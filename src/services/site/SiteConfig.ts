import * as Context from "effect/Context"
import type * as Redacted from "effect/Redacted"

/** The Worker's own configuration, as opposed to the settings that editors change. None of it is in a backup. */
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

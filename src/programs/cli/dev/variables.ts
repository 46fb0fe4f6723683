/** Works out each Worker's variables. Pure, so that the order of precedence can be read in one place. */
import * as Record from "effect/Record"
import { accessTokenName, type Settings } from "../../../services/cli/Tokens.ts"
import { namesOf } from "../../../services/cron/Settings.ts"
import type { DevWorker } from "./chooseWorkers.ts"

/** Only these variables are passed to a Worker, since the environment holds other secrets too. */
const namesFor = { cron: /^(CRON_|OTEL_)|_ORIGIN$/, site: /^(SITE_|OTEL_)/ }

const [web, site] = [namesOf("web"), namesOf("site")]

/** The example's two apps are both here, so their cron secrets can be made up too. */
export const exampleTokenNames = [web.secret, site.secret]

export interface Sources {
  readonly urls: Partial<Record<DevWorker, string>>
  readonly environment: Settings
  /** Those of each wrangler configuration and its `.dev.vars`. */
  readonly configured: Partial<Record<DevWorker, Settings>>
  readonly generated: Settings
  /** Secrets that the jobs file names. */
  readonly named: ReadonlyArray<string>
}

const present = (settings: Settings = {}): Settings => Record.filter(settings, (value) => value.trim() !== "")

const exampleSettings = ({ example, site: siteUrl = "" }: Sources["urls"]): Settings =>
  example === undefined
    ? {}
    : {
        CRON_CONTROL_ENABLED_JOBS: "*",
        [web.mode]: "active",
        [web.origin]: example,
        [site.mode]: "active",
        [site.origin]: siteUrl,
      }

/** Later sources win. Nobody could sign in with an empty access token, so that one counts as missing. */
const layered = (worker: "cron" | "site", sources: Sources, local: Settings): Settings => {
  const wanted = (_: string, name: string) =>
    namesFor[worker].test(name) || (worker === "cron" && sources.named.includes(name))
  const generated = Record.filter(sources.generated, wanted)
  const all = {
    ...generated,
    ...present(sources.configured[worker]),
    ...local,
    ...Record.filter(sources.environment, wanted),
  }
  const access = accessTokenName[worker]
  return { ...all, [access]: all[access]?.trim() || (generated[access] ?? ""), PAWL_LOCAL: "1" }
}

export const variablesOf = (sources: Sources): Record<DevWorker, Settings> => {
  const cron = layered("cron", sources, exampleSettings(sources.urls))
  return {
    cron,
    site: layered("site", sources, { SITE_ORIGIN: sources.urls.site ?? "" }),
    example: {
      CRON_SECRET: cron[web.secret] ?? "",
      [web.gateToken]: cron[web.gateToken] ?? "",
      WEB_CRON_GATE_ORIGIN: sources.urls.cron ?? "",
    },
  }
}

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Endpoints, type WorkerName } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { tokenNamesOf } from "../../../services/cli/Tokens.ts"
import { configFlags, Wrangler } from "../../../services/cli/Wrangler.ts"
import { namesOf } from "../../../services/cron/Settings.ts"
import { checkWorker, tableOf } from "../check/checkWorker.ts"
import { notApplicable } from "../check/verdict.ts"
import { deployedJobs } from "../cron/deployedJobs.ts"
import { switchFlag } from "../flags.ts"
import { deployWorker, type Target } from "./deployWorker.ts"
import { findTargets } from "./targets.ts"

const flags = {
  worker: Argument.Literals("worker", ["cron", "site"]).pipe(
    Argument.withDescription("Only this Worker"),
    Argument.optional,
  ),
  domain: Flag.String("domain").pipe(
    Flag.withMetavar("HOST"),
    Flag.withDescription("Serve it on this domain of your Cloudflare account; of two Workers, the site"),
    Flag.map((text) => text.toLowerCase().replace(/^https?:\/\/|\/$/g, "")),
    Flag.filter(
      (host) => /^([a-z0-9-]+\.)+[a-z0-9-]+$/.test(host),
      () => "a hostname, such as blog.example.com",
    ),
    Flag.optional,
  ),
  env: Flag.String("env").pipe(
    Flag.withMetavar("NAME"),
    Flag.withDescription("Deploy a separate copy from [env.NAME], which is added if it is missing"),
    Flag.filter(
      (name) => /^[a-z][a-z0-9-]*$/.test(name),
      () => "lower-case letters, digits and dashes",
    ),
    Flag.optional,
  ),
  dryRun: switchFlag("dry-run", "Check and bundle everything, and say what a deploy would do. Needs no account"),
  yes: yesFlag,
}

const modesOf = ({ apps, config }: Target) =>
  Object.fromEntries(Object.keys(apps).map((app) => [app, config.variables[namesOf(app).mode] || "off"]))

const rehearse = Effect.fnUntraced(function* (target: Target) {
  const { worker, config, apps, domain, missingFlags } = target
  yield* (yield* Wrangler).run(["deploy", "--dry-run", ...configFlags(config)])
  const steps = [
    ...config.buckets.map(({ name }) => `create the bucket ${name}, unless it exists`),
    ...config.databases.map(({ name }) => `create the database ${name}, unless it exists, and migrate it`),
    ...tokenNamesOf(worker, apps).map((name) => `generate ${name}, unless it is set`),
    ...missingFlags.map((flag) => `add the compatibility flag ${flag} to its configuration`),
    ...(domain === undefined ? [] : [`point ${domain} at the Worker`]),
    "upload the Worker, check that it answers, and run the quick checks",
  ]
  const lines = [`${config.name} is ready. A deploy would:`, ...steps.map((step) => `  - ${step}`)]
  return { result: { worker, name: config.name, modes: modesOf(target), steps }, lines }
})

/** A failure here does not fail the deploy, which is done: D1 may be far from a CI runner, and near to every editor. */
const quickChecks = Effect.fnUntraced(function* (worker: WorkerName, url: string, keptToken: string | undefined) {
  const named = yield* Effect.option((yield* Endpoints).find(worker))
  // A token from the environment goes only to the address that it is set with.
  const endpoint = Option.filter(named, (at) => at.url === url).pipe(
    Option.getOrElse(() => (keptToken === undefined ? undefined : { url, token: Redacted.make(keptToken) })),
  )
  if (endpoint !== undefined) return yield* checkWorker(worker, endpoint, true)
  const prefix = `PAWL_${worker.toUpperCase()}`
  return [{ worker, name: worker, ...notApplicable(`Its checks need ${prefix}_URL and ${prefix}_TOKEN.`) }]
})

const perform = Effect.fnUntraced(function* (target: Target) {
  const { worker, config } = target
  const output = yield* Output
  yield* output.note(`Deploying ${config.name}…`)
  const { url, token, generated, keptIn, unset } = yield* deployWorker(target)
  const checks = url === null ? [] : yield* quickChecks(worker, url, token)
  const [modes, prefix] = [modesOf(target), `PAWL_${worker.toUpperCase()}`]
  const lines = [
    url === null ? `${config.name} is deployed, with no address to check.` : `${config.name} answers at ${url}`,
    ...(generated.length === 0 ? [] : [`  New secrets, in ${keptIn}: ${generated.join(", ")}`]),
    ...(worker === "site" && target.domain
      ? ["  If the site's Settings name another address, links keep that one."]
      : []),
    ...Object.entries(modes).map(([app, mode]) => `  The app ${app} is ${mode === "shadow" ? "in shadow" : mode}.`),
    ...(unset.length === 0 ? [] : [`  Still to set before jobs and alerts can be sent: ${unset.join(", ")}`]),
    ...(checks.length === 0
      ? []
      : [
          tableOf(output, checks).replace(/^/gm, "  "),
          `  With ${prefix}_URL and ${prefix}_TOKEN set, \`pawl check\` tries the rest.`,
        ]),
  ]
  return { result: { worker, name: config.name, url, modes, generated, unset, checks }, lines }
})

const requireAccount = Effect.gen(function* () {
  if ((yield* (yield* Wrangler).ask(["whoami", "--json"])).ok) return
  const message = "Cloudflare does not know who you are. Run `npx wrangler login`, or set CLOUDFLARE_API_TOKEN."
  return yield* new CommandFailed({ message })
})

export const runDeploy = Effect.fnUntraced(function* (options: Command.Command.Config.Infer<typeof flags>) {
  const environment = Option.getOrUndefined(Option.map(options.env, (name) => ({ name, dryRun: options.dryRun })))
  const targets = yield* findTargets(
    Option.getOrUndefined(options.worker),
    Option.getOrUndefined(options.domain),
    environment,
  )
  if (!options.dryRun) {
    yield* requireAccount
    for (const { config, domain } of targets) {
      if (domain === undefined || config.domains.includes(domain)) continue
      // Away from a terminal, wrangler takes a domain from another Worker without asking.
      yield* (yield* Confirmation).confirm(
        `Point ${domain} at ${config.name}, in place of what it serves now?`,
        options,
      )
    }
  }
  const cron = targets.find(({ worker }) => worker === "cron")
  const jobs = cron && (yield* deployedJobs(cron.config.name))
  yield* Effect.forEach(jobs?.warnings ?? [], (yield* Output).note)
  const reports = options.dryRun ? yield* Effect.forEach(targets, rehearse) : yield* Effect.forEach(targets, perform)
  if (jobs && !options.dryRun) yield* jobs.remember
  yield* (yield* Output).result(
    { dryRun: options.dryRun, workers: reports.map(({ result }) => result) },
    reports.flatMap(({ lines }) => lines).join("\n"),
  )
}, Effect.scoped)

export const deploy = Command.make("deploy", flags, runDeploy).pipe(
  Command.withDescription("Deploy this project's Workers to Cloudflare"),
)

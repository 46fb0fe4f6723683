import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as HttpClient from "effect/http/HttpClient"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import { Endpoints } from "../../../services/cli/Endpoints.ts"
import { LocalRuntime, localUrl } from "../../../services/cli/LocalRuntime.ts"
import { Output } from "../../../services/cli/Output.ts"
import { configFileOf, type Configs, Project, workerNames } from "../../../services/cli/Project.ts"
import { choosePorts, defaultPort } from "./ports.ts"
import { settingsIn, withTokens } from "./settings.ts"
import { readState, writeState } from "./state.ts"
import { tickEachMinute } from "./tick.ts"

const flags = {
  jobs: Flag.String("jobs").pipe(Flag.withMetavar("FILE"), Flag.withDescription("The jobs file"), Flag.optional),
  state: Flag.String("state").pipe(
    Flag.withMetavar("DIR"),
    Flag.withDescription("Where data and generated tokens are kept"),
    Flag.withDefault(".pawl/state"),
  ),
  port: Flag.Int("port").pipe(
    Flag.withDescription(`The first port (${defaultPort} if free); 0 picks free ones`),
    Flag.filter(
      (port) => port >= 0 && port <= 65_533,
      () => "a port from 0 to 65533",
    ),
    Flag.optional,
  ),
  empty: Flag.Boolean("empty").pipe(
    Flag.withDescription("Leave a new site without the example content"),
    Flag.withDefault(false),
  ),
  allowedHosts: Flag.String("allow-host").pipe(
    Flag.withMetavar("HOST"),
    Flag.withDescription("Let the Workers fetch from this host, or from any with '*'; may be repeated"),
    Flag.map((host) => URL.parse(host.includes("://") ? host : `http://${host}`)?.hostname ?? host),
    Flag.atLeast(0),
  ),
  manualTicks: Flag.Boolean("manual-ticks").pipe(
    Flag.withDescription("Never tick; request /cdn-cgi/local/scheduled?time=MILLISECONDS to do so"),
    Flag.withDefault(false),
  ),
}

const tokenNames = { cron: "CRON_CONTROL_OPERATOR_TOKEN", site: "SITE_ADMIN_TOKEN" } as const

const run = Effect.fnUntraced(function* (options: Command.Command.Config.Infer<typeof flags>) {
  const fs = yield* FileSystem.FileSystem
  const path = yield* Path.Path
  const runtime = yield* LocalRuntime
  const project = yield* Project
  const output = yield* Output

  const own = yield* project.configs
  const packaged = yield* Effect.filter(workerNames, (name) =>
    fs.exists(path.join(project.packageRoot, configFileOf[name])),
  )
  const configs: Configs =
    Object.keys(own).length === 0
      ? Object.fromEntries(packaged.map((name) => [name, path.join(project.packageRoot, configFileOf[name])]))
      : own
  const jobsText = Option.isSome(options.jobs) ? yield* fs.readFileString(options.jobs.value) : undefined

  const directory = path.resolve(options.state)
  yield* fs.makeDirectory(directory, { recursive: true })
  yield* runtime.claim(directory)
  const before = yield* readState(directory)
  const ports = yield* choosePorts({ count: 2, first: Option.getOrUndefined(options.port), remembered: before.ports })
  const tokens = yield* withTokens(before.tokens, Object.values(tokenNames))
  yield* writeState(directory, { ...before, tokens, ports })

  const started = yield* Effect.forEach(
    workerNames,
    Effect.fnUntraced(function* (name, index) {
      const [config, port] = [configs[name], ports[index]]
      if (config === undefined || port === undefined) return {}
      const url = localUrl(port)
      const given = { ...(yield* runtime.variablesOf(config)), ...settingsIn(runtime.environment) }
      const token = given[tokenNames[name]] || (tokens[tokenNames[name]] ?? "")
      const origin: Record<string, string> =
        name === "site" ? { SITE_ORIGIN: runtime.environment.SITE_ORIGIN || url } : {}
      const variables = { ...given, ...origin, [tokenNames[name]]: token, PAWL_LOCAL: "1" }
      const stateDirectory = path.join(directory, name)
      yield* runtime.start({ config, port, stateDirectory, variables, jobsText, allowedHosts: options.allowedHosts })
      return { [`${name}Url`]: url, [`${name}Token`]: token }
    }),
    { concurrency: "unbounded" },
  )
  const endpoints: Record<string, string> = Object.assign({}, ...started)
  if (endpoints.siteUrl !== undefined) {
    const headers = { authorization: `Bearer ${endpoints.siteToken}` }
    yield* HttpClient.get(`${endpoints.siteUrl}/api/admin/health`, { headers })
    if (!before.started && !options.empty) {
      yield* HttpClient.post(`${endpoints.siteUrl}/api/admin/example-site/seed`, { headers })
    }
  }
  yield* writeState(directory, { ...before, tokens, ports, started: true })
  yield* (yield* Endpoints).announce(endpoints)
  yield* output.result(endpoints, output.table([], Object.entries(endpoints)))
  return yield* endpoints.cronUrl === undefined || options.manualTicks
    ? Effect.never
    : tickEachMinute(endpoints.cronUrl)
}, Effect.scoped)

export const dev = Command.make("dev", flags, run).pipe(
  Command.withDescription("Run both Workers on this machine, with no account"),
)

import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import * as Redacted from "effect/Redacted"
import * as Struct from "effect/Struct"
import { type DevEndpoints, Endpoints, type WorkerName } from "../../../services/cli/Endpoints.ts"
import { LocalRuntime, localUrl } from "../../../services/cli/LocalRuntime.ts"
import { Output } from "../../../services/cli/Output.ts"
import { secretsOf } from "../../../services/cron/JobsFile.ts"
import { workerNames } from "../../../services/cli/Project.ts"
import { accessTokenName, tokenNamesOf, withTokens } from "../../../services/cli/Tokens.ts"
import { switchFlag } from "../flags.ts"
import { seedExample } from "../site/seed.ts"
import { ownExampleJobs, setupLink, signInLink, wakeSite } from "./firstSteps.ts"
import { chooseWorkers } from "./chooseWorkers.ts"
import { choosePorts, defaultPort, retryTakenPorts } from "./ports.ts"
import { claimState } from "./state.ts"
import { defaultTriggerSecond, tickEachMinute } from "./tick.ts"
import { exampleTokenNames, variablesOf } from "./variables.ts"
import { watchTheme } from "./watchTheme.ts"
import { cronRemarks, welcome } from "./welcome.ts"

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
  empty: switchFlag("empty", "Leave a new site without the example content"),
  setup: switchFlag("setup", "Give a new site no admin and no content, and print a link to its setup wizard"),
  theme: Flag.String("theme").pipe(
    Flag.withMetavar("DIR"),
    Flag.withDescription("Show the site in the theme in this folder, and follow each edit to it"),
    Flag.optional,
  ),
  allowedHosts: Flag.String("allow-host").pipe(
    Flag.withMetavar("HOST"),
    Flag.withDescription("Let the Workers fetch from this host, or from any with '*'; may be repeated"),
    Flag.map((host) => URL.parse(host.includes("://") ? host : `http://${host}`)?.hostname ?? host),
    Flag.atLeast(0),
  ),
  triggerSecond: Flag.Int("trigger-second").pipe(
    Flag.withMetavar("S"),
    Flag.withDescription(
      `The second of each minute at which the cron trigger fires (${defaultTriggerSecond} by default)`,
    ),
    Flag.filter(
      (second) => second >= 0 && second <= 59,
      () => "a second from 0 to 59",
    ),
    Flag.withDefault(defaultTriggerSecond),
  ),
  manualTicks: switchFlag("manual-ticks", "Never tick; request /cdn-cgi/local/scheduled?time=MILLISECONDS to do so"),
}

type Options = Command.Command.Config.Infer<typeof flags>

const startWorkers = Effect.fnUntraced(function* (options: Options) {
  const path = yield* Path.Path
  const runtime = yield* LocalRuntime
  const { workers, jobs } = yield* chooseWorkers(Option.getOrUndefined(options.jobs))
  const apps = jobs?.apps ?? {}

  const directory = path.resolve(options.state)
  const stateFile = yield* claimState(directory)
  const before = yield* stateFile.read
  const ports = yield* choosePorts(workers.length, Option.getOrUndefined(options.port), before.ports)
  const placed = workers.map((worker, index) => ({ ...worker, port: ports[index] ?? 0 }))
  const urls = Object.fromEntries(placed.map(({ name, port }) => [name, localUrl(port)]))

  const names = [...workerNames.flatMap((name) => tokenNamesOf(name, apps)), ...(urls.example ? exampleTokenNames : [])]
  const state = { ...before, ports, tokens: yield* withTokens(before.tokens, names) }
  yield* stateFile.write(state)

  const variables = variablesOf({
    urls,
    environment: runtime.environment,
    configured: Object.fromEntries(workers.map(({ name, config }) => [name, config.localVariables])),
    generated: Struct.pick(state.tokens, names),
    named: [
      ...Object.values(apps).flatMap(({ secretHeaders }) => Object.values(secretHeaders)),
      ...Object.values(jobs?.receivers ?? {}).flatMap(secretsOf),
    ],
  })
  yield* Effect.forEach(
    placed,
    ({ name, config, port }) =>
      runtime.start({
        config: config.path,
        port,
        stateDirectory: path.join(directory, name),
        variables: variables[name],
        jobsText: jobs?.text,
        allowedHosts: options.allowedHosts,
      }),
    { concurrency: "unbounded" },
  )
  return { jobs, urls, variables, isNew: !state.started, markStarted: stateFile.write({ ...state, started: true }) }
})

const run = Effect.fnUntraced(function* (options: Options) {
  const output = yield* Output
  const announcer = yield* Endpoints
  const { jobs, urls, variables, isNew, markStarted } = yield* retryTakenPorts(startWorkers(options))
  const tokenOf = (worker: WorkerName) => variables[worker][accessTokenName[worker]] ?? ""

  const signIn = yield* Effect.gen(function* () {
    if (urls.site) yield* isNew && !options.empty && !options.setup ? seedExample : wakeSite
    if (urls.site && Option.isSome(options.theme)) yield* watchTheme(options.theme.value)
    if (urls.example && jobs) yield* ownExampleJobs(jobs)
    return urls.site ? { signInUrl: (yield* options.setup ? setupLink : signInLink).url } : {}
  }).pipe(
    // These Workers, even where the environment names deployed ones.
    Effect.provideService(Endpoints, {
      ...announcer,
      find: (worker) => Effect.succeed({ url: urls[worker] ?? "", token: Redacted.make(tokenOf(worker)) }),
    }),
  )
  yield* markStarted

  const endpoints: typeof DevEndpoints.Type = {
    ...(urls.cron && { cronUrl: urls.cron, cronToken: tokenOf("cron") }),
    ...(urls.site && { siteUrl: urls.site, siteToken: tokenOf("site") }),
  }
  // In a folder that cannot be written, commands can still be given the addresses.
  yield* Effect.catch(announcer.announce(endpoints), ({ message }) => output.note(message))
  const running = {
    endpoints,
    ...signIn,
    jobs,
    exampleUrl: urls.example,
    stateDirectory: options.state,
    offersSetup: options.empty && !options.setup,
  }
  yield* output.result({ ...endpoints, ...signIn }, welcome(output, running))
  if (jobs) yield* Effect.forEach(cronRemarks(variables.cron, jobs), (remark) => output.note(remark))
  if (urls.cron && !options.manualTicks) yield* Effect.forkScoped(tickEachMinute(urls.cron, options.triggerSecond))
  yield* (yield* LocalRuntime).launcherStopped
}, Effect.scoped)

export const dev = Command.make("dev", flags, run).pipe(
  Command.withDescription("Run both Workers on this machine, with no account"),
)

/** Makes one jobs file from the files of other schedulers, and says what they could not tell. */
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import * as Toml from "smol-toml"
import * as Yaml from "yaml"
import { dialectNote, parseCadence, tidySchedule } from "../Cadence.ts"
import { defaultApp, Job } from "../../../services/cron/JobsFile.ts"
import { parseJsonc } from "../../platform/Jsonc.ts"
import { crontab } from "./Crontab.ts"
import { gitHub } from "./GitHub.ts"
import { isManifest, kubernetes } from "./Kubernetes.ts"
import { decodeConfig, type Dialect, type Found, InvalidConfig, type Trigger } from "./Trigger.ts"
import { vercel } from "./Vercel.ts"
import { wrangler } from "./Wrangler.ts"

export interface ConfigFile {
  readonly name: string
  readonly text: string
  /** The text of files beside it, by their relative paths. */
  readonly sources?: ReadonlyMap<string, string>
}

export interface ImportOptions {
  readonly app: string
  /** For schedules whose file names no route. */
  readonly path?: string | undefined
  /** For schedules that keep the time of their machine. */
  readonly timezone?: string | undefined
}

export interface ImportedJobs {
  readonly file: {
    readonly apps: Record<string, { fenced: boolean }>
    readonly jobs: ReadonlyArray<typeof Job.Encoded>
  }
  readonly notes: ReadonlyArray<string>
}

/** Gives the documents of the file: only YAML can have several. */
const parse = (name: string, source: string): Result.Result<ReadonlyArray<unknown>, string> => {
  const at = (offset: number) => `line ${source.slice(0, offset).split("\n").length}`
  if (/\.toml$/i.test(name)) {
    return Result.try({
      try: () => [Toml.parse(source)],
      catch: (error) =>
        error instanceof Toml.TomlError ? `line ${error.line}: ${error.message.split("\n")[0]}` : String(error),
    })
  }
  if (/\.ya?ml$/i.test(name)) {
    const documents = Yaml.parseAllDocuments(source, { prettyErrors: false })
    const [error] = documents.flatMap(({ errors }) => errors)
    if (error) return Result.fail(`${at(error.pos[0])}: ${error.message}`)
    return Result.try({
      try: () => documents.map((document): unknown => document.toJS()),
      catch: () => "a schedule that starts with * must be in quotes",
    })
  }
  return Result.mapBoth(parseJsonc(source), {
    onSuccess: (document) => [document],
    onFailure: ({ offset, problem }) => `${at(offset)}: ${problem}`,
  })
}

const dialectOf = (config: unknown): Dialect => {
  const has = (key: string) => Predicate.hasProperty(config, key)
  if (has("crons") || has("schedules")) return vercel
  return has("on")
    ? gitHub
    : has("triggers") || has("main") || has("compatibility_date") || (has("env") && has("name"))
      ? wrangler
      : vercel
}

interface Located extends Trigger {
  readonly file: string
}

const findIn = (
  { name, text, sources = new Map() }: ConfigFile,
  { timezone }: ImportOptions,
): Result.Result<Found, string> => {
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")
  // A crontab has no extension of its own.
  if (!/\.(?:jsonc?|toml|ya?ml)$/i.test(name) && !/^\s*[{/]/.test(source)) return crontab(source, timezone)
  const stem = name.replace(/^.*[/\\]|\.\w+$/g, "")
  return Result.flatMap(parse(name, source), (documents) => {
    const [config = null] = documents
    return documents.some(isManifest) ? kubernetes(documents, timezone) : dialectOf(config)(config, { stem, sources })
  })
}

const readFile = (file: ConfigFile, options: ImportOptions) =>
  Result.gen(function* () {
    const found = yield* findIn(file, options)
    const triggers: Array<Located> = []
    for (const trigger of found.triggers) {
      yield* Result.mapError(
        parseCadence(trigger.schedule, trigger.timezone),
        ({ message }) => `${trigger.place}: ${message}`,
      )
      if (tidySchedule(trigger.schedule).split(" ").length === 6) {
        return yield* Result.fail(
          `${trigger.place}: "${trigger.schedule}" is not five fields, which is all that this scheduler takes`,
        )
      }
      triggers.push({ ...trigger, schedule: tidySchedule(trigger.schedule), file: file.name })
    }
    // Cloudflare, GitHub and Kubernetes take either day field, as Pawl does, and Vercel refuses an expression with both.
    const notes = [
      ...found.notes,
      ...triggers.flatMap(({ place, notes }) => (notes ? `${place}: ${notes.join(" ")}` : [])),
      ...triggers.flatMap(({ schedule }) => dialectNote(schedule) ?? []),
    ]
    return { triggers, notes: notes.map((note) => `${file.name}: ${note}`) }
  }).pipe(Result.mapError((problem) => new InvalidConfig({ file: file.name, problem })))

const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 120)
    .replace(/^-|-$/g, "") || "job"

const timing = ({ schedule, timezone = "UTC" }: Trigger): string =>
  timezone === "UTC" ? schedule : `${schedule} in ${timezone}`

type Routed = Located & { readonly path: string; readonly hasRoute: boolean }

export type Scheduled = Routed & { readonly id: string }

/** Triggers that agree in this do the same work. */
const workOf = ({ path, host, body, command }: Routed): string =>
  [path, host, body !== undefined && JSON.stringify(body), command].filter(Boolean).join(" ")

const identity = (trigger: Routed): string => `${workOf(trigger)} ${timing(trigger)}`

/** An id depends on neither the order of the file nor, unless two would clash, the schedule. */
const idsOf = (triggers: ReadonlyArray<Routed>, app: string): Array<string> => {
  const plain = ({ name, path }: Routed) =>
    `${app}-${slug(name ?? path.replace(/^(?:\/api)?(?:\/crons?(?=\/.))?\//, ""))}`
  const sharers = Map.groupBy(triggers, plain)
  return triggers.map((trigger) => {
    if (trigger.id !== undefined) return trigger.id
    const id = plain(trigger)
    return sharers.get(id)?.length === 1 ? id : `${id}-${Fnv1a.hash32(identity(trigger)).toString(36)}`
  })
}

/** Where two schedulers fire one route, what they share runs twice today, and what they do not is drift. */
function* overlaps(triggers: ReadonlyArray<Routed>): Generator<string> {
  for (const callers of Map.groupBy(triggers, workOf).values()) {
    const path = callers[0]?.path
    const isShared = new Set(callers.map(({ file }) => file)).size > 1
    for (const [when, same] of Map.groupBy(callers, timing)) {
      const places = same.map(({ file, place }) => `${file} ${place}`).join(" and ")
      if (same.length > 1)
        yield `${path} at "${when}" runs ${same.length} times today, from ${places}. It is now one job.`
      else if (isShared)
        yield `${path} at "${when}" is only in ${places}: the schedulers have drifted apart. Delete it if unwanted.`
    }
  }
}

/** Each schedule of the files, with the id and path that its job would have. */
export const readSchedules = (files: ReadonlyArray<ConfigFile>, options: ImportOptions) =>
  Result.map(Result.all(files.map((file) => readFile(file, options))), (read) => {
    const triggers = read.flatMap((file) => file.triggers)
    const notes = read.flatMap((file) => file.notes)
    const hosts = new Set(triggers.flatMap(({ host }) => host ?? []))
    if (hosts.size > 1)
      notes.push(`The calls go to ${[...hosts].join(", ")}, and an app has one origin. Give each host an app.`)
    const routed = triggers.map((trigger): Routed => {
      const known = trigger.path ?? (trigger.command === undefined ? options.path : undefined)
      const path = known ?? `/api/cron/${slug(trigger.name ?? "")}`
      if (known === undefined && trigger.command === undefined) {
        notes.push(
          `${trigger.file}: ${trigger.place} names no path. ${path} stands in: serve the work there, or give --path.`,
        )
      }
      return { ...trigger, path, hasRoute: known !== undefined, host: hosts.size > 1 ? trigger.host : undefined }
    })
    const groups = [...Map.groupBy(routed, identity).values()]
    const ids = idsOf(
      groups.flatMap((same) => same.slice(0, 1)),
      options.app,
    )
    const all = groups.flatMap((same, index) =>
      same.map((trigger): Scheduled => ({ ...trigger, id: ids[index] ?? "" })),
    )
    const commands = all.flatMap(({ file, place, id, command }) =>
      command === undefined
        ? []
        : `${file}: ${place} runs a command. Fence it: pawl cron exec ${id}${options.app === defaultApp ? "" : ` --app ${options.app}`} -- COMMAND`,
    )
    const timeouts =
      'A command is overdue after "timeoutSeconds", 120 by default. Its path stands in until a route does its work.'
    return { all, notes: [...notes, ...overlaps(routed), ...commands, ...(commands.length > 0 ? [timeouts] : [])] }
  })

export const importJobs = (
  files: ReadonlyArray<ConfigFile>,
  options: ImportOptions,
): Result.Result<ImportedJobs, InvalidConfig> =>
  Result.gen(function* () {
    const { app } = options
    const { all, notes } = yield* readSchedules(files, options)
    if (all.length === 0) {
      const expected =
        "no schedules found. Expected crons or schedules (Vercel), triggers.crons (wrangler), on.schedule (GitHub), a CronJob or a crontab."
      const problem = [expected, ...notes].join("\n")
      return yield* Result.fail(new InvalidConfig({ file: files.map(({ name }) => name).join(", "), problem }))
    }
    const jobs: Array<typeof Job.Encoded> = []
    for (const [id, same] of Map.groupBy(all, (trigger) => trigger.id)) {
      const [first, second] = Map.groupBy(same, timing).values()
      const { file, place, path, schedule, timezone, method, headers, body, timeoutSeconds } = first![0]!
      if (second)
        return yield* Result.fail(new InvalidConfig({ file, problem: `${id} has two schedules, and a job has one` }))
      const scheduler = same.find((trigger) => trigger.scheduler)?.scheduler
      const given = Record.filter(
        { timezone, method, headers, body, timeoutSeconds, scheduler },
        Predicate.isNotUndefined,
      )
      const job = { id, app, path, schedule, ...given, idempotent: false }
      yield* Result.mapError(
        decodeConfig(Job, job),
        (problem) => new InvalidConfig({ file, problem: `${place}: ${problem}` }),
      )
      jobs.push(job)
    }
    const ids = jobs.map(({ id }) => id)
    notes.push(
      `After one failure, each of these waits for a person. Set "idempotent": true on those that are safe to repeat: ${ids.join(", ")}.`,
    )
    return { file: { apps: { [app]: { fenced: true } }, jobs }, notes }
  })

/** Makes one jobs file from the files of other schedulers, and says what they could not tell. */
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Toml from "smol-toml"
import * as Yaml from "yaml"
import { dialectNote, parseCadence, tidySchedule } from "../Cadence.ts"
import { Job } from "../../../services/cron/JobsFile.ts"
import { parseJsonc } from "../../platform/Jsonc.ts"
import { gitHub } from "./GitHub.ts"
import { decodeConfig, type Dialect, InvalidConfig, type Trigger } from "./Trigger.ts"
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
}

export interface ImportedJobs {
  readonly file: {
    readonly apps: Record<string, { fenced: boolean }>
    readonly jobs: ReadonlyArray<typeof Job.Encoded>
  }
  readonly notes: ReadonlyArray<string>
}

const parse = ({ name, text }: ConfigFile): Result.Result<unknown, string> => {
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n")
  const at = (offset: number) => `line ${source.slice(0, offset).split("\n").length}`
  if (/\.toml$/i.test(name)) {
    return Result.try({
      try: () => Toml.parse(source),
      catch: (error) =>
        error instanceof Toml.TomlError ? `line ${error.line}: ${error.message.split("\n")[0]}` : String(error),
    })
  }
  if (/\.ya?ml$/i.test(name)) {
    const document = Yaml.parseDocument(source, { prettyErrors: false })
    const [error] = document.errors
    if (error) return Result.fail(`${at(error.pos[0])}: ${error.message}`)
    return Result.try({
      try: (): unknown => document.toJS(),
      catch: () => "a schedule that starts with * must be in quotes",
    })
  }
  return Result.mapError(parseJsonc(source), ({ offset, problem }) => `${at(offset)}: ${problem}`)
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

const readFile = (file: ConfigFile) =>
  Result.gen(function* () {
    const config = yield* parse(file)
    const stem = file.name.replace(/^.*[/\\]|\.\w+$/g, "")
    const found = yield* dialectOf(config)(config, { stem, source: (path) => file.sources?.get(path) })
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
    // Cloudflare and GitHub take either day field, as Pawl does, and Vercel refuses an expression with both.
    const notes = [...found.notes, ...triggers.flatMap(({ schedule }) => dialectNote(schedule) ?? [])]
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

type Routed = Located & { readonly path: string }

const identity = (trigger: Routed): string => `${trigger.path} ${timing(trigger)}`

/** An id depends on neither the order of the file nor, unless two would clash, the schedule. */
const idsOf = (triggers: ReadonlyArray<Routed>, app: string): Array<string> => {
  const plain = ({ name, path }: Routed) =>
    `${app}-${slug(name ?? path.replace(/^(?:\/api)?(?:\/crons?(?=\/.))?\//, ""))}`
  const sharers = Map.groupBy(triggers, plain)
  return triggers.map((trigger) => {
    const id = plain(trigger)
    return sharers.get(id)?.length === 1 ? id : `${id}-${Fnv1a.hash32(identity(trigger)).toString(36)}`
  })
}

/** Where two schedulers fire one route, what they share runs twice today, and what they do not is drift. */
function* overlaps(triggers: ReadonlyArray<Routed>): Generator<string> {
  for (const [path, callers] of Map.groupBy(triggers, (trigger) => trigger.path)) {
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

export const importJobs = (
  files: ReadonlyArray<ConfigFile>,
  options: ImportOptions,
): Result.Result<ImportedJobs, InvalidConfig> =>
  Result.gen(function* () {
    const { app } = options
    const read = yield* Result.all(files.map(readFile))
    const all = read.flatMap(({ triggers }) => triggers)
    if (all.length === 0) {
      const problem =
        "no schedules found. Expected crons or schedules (Vercel), triggers.crons (wrangler) or on.schedule (GitHub)"
      return yield* Result.fail(new InvalidConfig({ file: files.map(({ name }) => name).join(", "), problem }))
    }
    const notes = read.flatMap((file) => file.notes)
    const routed = all.map((trigger): Routed => {
      const known = trigger.path ?? options.path
      const path = known ?? `/api/cron/${slug(trigger.name ?? "")}`
      if (known === undefined) {
        notes.push(
          `${trigger.file}: ${trigger.place} names no path. ${path} stands in: serve the work there, or give --path.`,
        )
      }
      return { ...trigger, path }
    })
    notes.push(...overlaps(routed))
    const distinct = [...Map.groupBy(routed, identity).values()].flatMap((same) => same.slice(0, 1))
    const ids = idsOf(distinct, app)
    const jobs: Array<typeof Job.Encoded> = []
    for (const [index, { file, place, path, schedule, timezone, method, timeoutSeconds }] of distinct.entries()) {
      const job = {
        id: ids[index] ?? "",
        app,
        path,
        schedule,
        ...(timezone !== undefined && { timezone }),
        ...(method !== undefined && { method }),
        ...(timeoutSeconds !== undefined && { timeoutSeconds }),
        idempotent: false,
      }
      yield* Result.mapError(
        decodeConfig(Job, job),
        (problem) => new InvalidConfig({ file, problem: `${place}: ${problem}` }),
      )
      jobs.push(job)
    }
    notes.push(
      `After one failure, each of these waits for a person. Set "idempotent": true on those that are safe to repeat: ${ids.join(", ")}.`,
    )
    return { file: { apps: { [app]: { fenced: true } }, jobs }, notes }
  })

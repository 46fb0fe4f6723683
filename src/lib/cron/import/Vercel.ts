/** vercel.json: `crons`, and the `schedules` that succeed them. */
import * as Glob from "effect/Glob"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { likelyRouteFiles, routeFileFinder } from "./RouteFiles.ts"
import { decodeConfig, type Dialect, type Trigger } from "./Trigger.ts"

const Text = Schema.optionalKey(Schema.String)

const Config = Schema.Struct({
  crons: Schema.optionalKey(Schema.Array(Schema.Struct({ path: Schema.String, schedule: Schema.String }))),
  schedules: Schema.optionalKey(
    Schema.Record(
      Schema.String,
      Schema.Struct({
        schedule: Schema.String,
        path: Text,
        function: Text,
        topic: Text,
        timezone: Text,
        requestMethod: Schema.optionalKey(Schema.Literals(["GET", "POST", "PUT", "PATCH", "DELETE"])),
      }),
    ),
  ),
  functions: Schema.optionalKey(
    Schema.Record(
      Schema.String,
      Schema.Struct({ maxDuration: Schema.optionalKey(Schema.Union([Schema.Int, Schema.Literal("max")])) }),
    ),
  ),
  trailingSlash: Schema.optionalKey(Schema.Boolean),
})

/** The longest that any plan allows. */
const longestDurationSeconds = 1800

/** A route's own `maxDuration` beats the one in vercel.json. */
const durationOf = (
  path: string,
  { functions = {} }: typeof Config.Type,
  file: string | undefined,
  source: string,
): number | undefined => {
  const own = /^(?![ \t]*(?:\/\/|\*)).*?\bmaxDuration(?:\s*:\s*number)?\s*[=:]\s*([\d_]+)\s*(?:[;,}]|\/\/|$)/m.exec(
    source,
  )?.[1]
  if (own !== undefined) return Number(own.replaceAll("_", ""))
  const [, limits] =
    Object.entries(functions).find(([pattern]) =>
      (file === undefined ? likelyRouteFiles(path) : [file]).some((name) => Glob.match(Glob.make(pattern), name)),
    ) ?? []
  return limits?.maxDuration === "max" ? longestDurationSeconds : limits?.maxDuration
}

/** `after` of Next.js, a `waitUntil` other than the fence's, or a 202 with none. */
const worksAfterReply = (source: string): boolean => {
  const code = source.replace(/^\s*(?:\/\/|\/?\*|#).*/gm, "")
  const answersEarly =
    /\bstatus(?:Code)?\s*[:(=]\s*202\b|\bsendStatus\(202/.test(code) && !code.includes("run.waitUntil")
  return answersEarly || /(?<![.\w])(?:unstable_)?after\(|(?<!\brun\.)\bwaitUntil\(/.test(code)
}

export const vercel: Dialect = (parsed, { sources }) =>
  Result.map(decodeConfig(Config, parsed), (config) => {
    const notes: Array<string> = []
    const listed: Array<Trigger> = [
      ...Object.entries(config.schedules ?? {}).map(([name, { schedule, path, timezone, requestMethod = "POST" }]) => ({
        place: `schedules.${name}`,
        name,
        schedule,
        path,
        timezone,
        method: requestMethod,
      })),
      ...(config.crons ?? []).map((cron, index) => ({ place: `crons[${index}]`, ...cron })),
    ]
    const fileFor = routeFileFinder(sources.keys())
    const early = new Set<string>()
    const triggers = listed.map((trigger) => {
      const { path, place } = trigger
      if (path === undefined) return trigger
      if (config.trailingSlash !== undefined && config.trailingSlash !== /^[^?]*\/(?:\?|$)/.test(path)) {
        notes.push(
          `${place}: "trailingSlash" makes ${path} answer with a redirect, which no scheduler follows. Mend the path.`,
        )
      }
      const file = fileFor(path)
      const source = sources.get(file ?? "") ?? ""
      if (file !== undefined && worksAfterReply(source)) early.add(file)
      return { ...trigger, timeoutSeconds: durationOf(path, config, file, source) }
    })
    if (early.size > 0) {
      notes.push(
        `These seem to work on after their reply. Give that work to run.waitUntil, or the run ends without it: ${[...early].join(", ")}.`,
      )
    }
    const untimed = triggers.filter(({ timeoutSeconds }) => timeoutSeconds === undefined).length
    if (untimed > 0) {
      notes.push(
        `No maxDuration was found for ${untimed} of ${triggers.length}. Pawl waits 120 seconds where Vercel allows 300: set "timeoutSeconds" on any that run longer.`,
      )
    }
    return { triggers, notes }
  })

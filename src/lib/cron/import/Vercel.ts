/** vercel.json: `crons`, and the `schedules` that succeed them. */
import * as Glob from "effect/Glob"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { decodeConfig, type Dialect, type Surroundings, type Trigger } from "./Trigger.ts"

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

/** The files that could serve a path, in Next.js and as a plain Vercel function. */
export const routeFiles = (path: string): Array<string> => {
  const route = path.replace(/\/?(?:\?.*)?$/, "")
  const stems = ["", "src/"].flatMap((src) => [
    `${src}app${route}/route`,
    `${src}pages${route}`,
    `${src}pages${route}/index`,
  ])
  return [...stems, route.slice(1), `${route.slice(1)}/index`].flatMap((stem) =>
    ["ts", "js", "tsx", "mjs", "py", "go", "rb"].map((extension) => `${stem}.${extension}`),
  )
}

/** A route's own `maxDuration` beats the one in vercel.json. */
const durationOf = (
  path: string,
  { functions = {} }: typeof Config.Type,
  { source }: Surroundings,
): number | undefined => {
  const candidates = routeFiles(path)
  const file = candidates.find((candidate) => source(candidate) !== undefined)
  const own = /^(?![ \t]*(?:\/\/|\*)).*?\bmaxDuration(?:\s*:\s*number)?\s*[=:]\s*([\d_]+)\s*(?:[;,}]|\/\/|$)/m.exec(
    source(file ?? "") ?? "",
  )?.[1]
  if (own !== undefined) return Number(own.replaceAll("_", ""))
  const [, limits] =
    Object.entries(functions).find(([pattern]) =>
      (file === undefined ? candidates : [file]).some((name) => Glob.match(Glob.make(pattern), name)),
    ) ?? []
  return limits?.maxDuration === "max" ? longestDurationSeconds : limits?.maxDuration
}

export const vercel: Dialect = (parsed, surroundings) =>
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
    const triggers = listed.map((trigger) => {
      const { path, place } = trigger
      if (path === undefined) return trigger
      if (config.trailingSlash !== undefined && config.trailingSlash !== /^[^?]*\/(?:\?|$)/.test(path)) {
        notes.push(
          `${place}: "trailingSlash" makes ${path} answer with a redirect, which no scheduler follows. Mend the path.`,
        )
      }
      return { ...trigger, timeoutSeconds: durationOf(path, config, surroundings) }
    })
    const untimed = triggers.filter(({ timeoutSeconds }) => timeoutSeconds === undefined).length
    if (untimed > 0) {
      notes.push(
        `No maxDuration was found for ${untimed} of ${triggers.length}. Pawl waits 120 seconds where Vercel allows 300: set "timeoutSeconds" on any that run longer.`,
      )
    }
    return { triggers, notes }
  })

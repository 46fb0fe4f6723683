/** A GitHub Actions workflow. Many exist only to call a route with curl, and then the route is in the file. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { decodeConfig, type Dialect, type Trigger } from "./Trigger.ts"

const Scheduled = Schema.Struct({
  on: Schema.Struct({
    schedule: Schema.Array(Schema.Struct({ cron: Schema.String, timezone: Schema.optionalKey(Schema.String) })),
  }),
  jobs: Schema.optionalKey(
    Schema.Record(
      Schema.String,
      Schema.Struct({
        steps: Schema.optionalKey(Schema.Array(Schema.Struct({ run: Schema.optionalKey(Schema.Unknown) }))),
      }),
    ),
  ),
})

/** The route, if the workflow's one command is one call to it. */
const onlyCall = ({ jobs = {} }: typeof Scheduled.Type): Pick<Trigger, "path" | "method"> => {
  const scripts = Object.values(jobs).flatMap(({ steps = [] }) =>
    steps.map(({ run }) => run).filter(Predicate.isString),
  )
  const [command = "", ...others] = scripts
    .join("\n")
    .replaceAll("\\\n", " ")
    .trim()
    .split(/\s*\n\s*/)
  const path = /(?:https?:\/\/[^\s/"']+|\}\}|\$\{?\w+\}?)(\/[^\s"'$#]*)(?:["'\s]|$)/.exec(command)?.[1]
  if (others.length > 0 || !command.startsWith("curl ") || path === undefined) return {}
  const named = /(?:-X|--request)[ =]?["']?(GET|POST|PUT|PATCH|DELETE)/.exec(command)?.[1] as Trigger["method"]
  return { path, method: named ?? (/\s(?:-d|--data|--json)\b/.test(command) ? "POST" : undefined) }
}

export const gitHub: Dialect = (parsed, { stem }) => {
  if (!Predicate.hasProperty(parsed, "on") || !Predicate.hasProperty(parsed.on, "schedule")) {
    return Result.succeed({ triggers: [], notes: [] })
  }
  return Result.map(decodeConfig(Scheduled, parsed), (workflow) => {
    const call = onlyCall(workflow)
    return {
      triggers: workflow.on.schedule.map(({ cron, timezone }, index) => ({
        place: `on.schedule[${index}]`,
        name: stem,
        schedule: cron,
        timezone,
        ...call,
      })),
      notes:
        call.path === undefined
          ? []
          : [
              `${call.path} was taken from the curl command. Its headers and body were not: add any that the route needs.`,
            ],
    }
  })
}

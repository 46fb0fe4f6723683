/** A GitHub Actions workflow. Many exist only to call a route with curl, and then the route is in the file. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { onlyCallIn } from "./Curl.ts"
import { decodeConfig, type Dialect } from "./Trigger.ts"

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

const scriptOf = ({ jobs = {} }: typeof Scheduled.Type): string =>
  Object.values(jobs)
    .flatMap(({ steps = [] }) => steps.map(({ run }) => run).filter(Predicate.isString))
    .join("\n")

export const gitHub: Dialect = (parsed, { stem }) => {
  if (!Predicate.hasProperty(parsed, "on") || !Predicate.hasProperty(parsed.on, "schedule")) {
    return Result.succeed({ triggers: [], notes: [] })
  }
  return Result.map(decodeConfig(Scheduled, parsed), (workflow) => {
    const call = onlyCallIn(scriptOf(workflow))
    return {
      triggers: workflow.on.schedule.map(({ cron, timezone }, index) => ({
        place: `on.schedule[${index}]`,
        name: stem,
        schedule: cron,
        timezone,
        scheduler: "GitHub Actions",
        ...call,
        notes: index === 0 ? call?.notes : undefined,
      })),
      notes: [],
    }
  })
}

import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { Output } from "../../../services/cli/Output.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { Activity } from "../../../services/site/rewind/Timeline.ts"
import { optionalFlag } from "../flags.ts"
import { siteClient } from "./client.ts"

const options = {
  person: optionalFlag(Flag.String("person"), "Only the work of the person with this email or id"),
  token: optionalFlag(Flag.String("token"), "Only what was done with the API token that has this id"),
  after: optionalFlag(Flag.Int("after"), "Go on where the last page ended"),
  limit: Flag.Int("limit").pipe(Flag.withDescription("How many entries to list"), Flag.withDefault(20)),
}

const wayBack = ({ release, runId, firstCommit }: Activity): string => {
  if (release) return `releases undo ${release.id}`
  return runId === null ? `rewind --to-commit ${firstCommit - 1}` : `rewind --undo ${runId}`
}

const rowOf = ({ endedAt, actorName, actions, items, count }: Activity): ReadonlyArray<string> => [
  formatInstant(endedAt),
  actorName,
  actions.join(", "),
  `${items[0]?.was ? `${items[0].was.slice(0, 40)} → ` : ""}${items[0]?.label.slice(0, 40)}${count > 1 ? ` and ${count - 1} more` : ""}`,
]

const show = Effect.fnUntraced(function* ({ limit, ...given }: Command.Command.Config.Infer<typeof options>) {
  const output = yield* Output
  const client = (yield* siteClient).timeTravel
  const { activity, next } = yield* client.timeline({ query: { limit, ...Record.getSomes<string, unknown>(given) } })
  const table = output.table(
    ["When", "Who", "Did", "To", "pawl site"],
    activity.map((entry) => [...rowOf(entry), wayBack(entry)]),
  )
  yield* output.result(
    { activity: yield* Schema.encodeEffect(Schema.Array(Activity))(activity), next },
    activity.length === 0 ? "Nothing has changed." : table + (next === null ? "" : `\n\nEarlier: --after ${next}`),
  )
})

export const timeline = Command.make("timeline", options, show).pipe(
  Command.withDescription("List who changed what, newest first, with the way back from each"),
)

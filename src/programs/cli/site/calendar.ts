/** What is planned, and planning one document. */
import { switchFlag, timeFlag } from "../flags.ts"
import { siteClient } from "./client.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { followUnlessLater } from "./waitForRun.ts"
import { documentArgument, documentNamed } from "./releases/named.ts"
import * as Schema from "effect/Schema"
import { Output } from "../../../services/cli/Output.ts"
import * as Option from "effect/Option"
import * as Flag from "effect/cli/Flag"
import * as Record from "effect/Record"
import * as Effect from "effect/Effect"
import { DocumentSummary } from "../../../services/site/api/DocumentsApi.ts"
import * as Command from "effect/cli/Command"
import { CalendarEntry } from "../../../services/site/publish/Calendar.ts"

export const calendar = Command.make(
  "calendar",
  {
    from: Flag.optional(timeFlag("from", "Begin here, and include the releases that have gone live")),
    to: Flag.optional(timeFlag("to", "End before this")),
  },
  Effect.fnUntraced(function* (span) {
    const output = yield* Output
    const { entries, more } = yield* (yield* siteClient).publishing.calendar({ query: Record.getSomes(span) })
    const rows = entries.map(({ at, action, type, title, status, reason }) => [
      formatInstant(at),
      `${action} ${type}`,
      title || "Untitled",
      status === "held" ? output.paint("warning", `held: ${reason}`) : status,
    ])
    if (more) yield* output.note("There are more. Give a later --from.")
    yield* output.result(
      { entries: entries.map((entry) => Schema.encodeSync(CalendarEntry)(entry)), more },
      rows.length === 0 ? "Nothing is planned." : output.table([], rows),
    )
  }),
).pipe(Command.withDescription("List all that is planned to go live or come down"))

const showDocument = Effect.fnUntraced(function* (id: string) {
  const document = yield* (yield* siteClient).documents.get({ params: { id } })
  const { title, liveUrl, scheduledAt, takedownAt } = document
  const facts = [
    `"${title || "Untitled"}" is ${liveUrl === null ? "not live" : `live at ${liveUrl}`}.`,
    ...(scheduledAt === null ? [] : [`Its draft goes live at ${formatInstant(scheduledAt)}.`]),
    ...(takedownAt === null ? [] : [`It comes down at ${formatInstant(takedownAt)}.`]),
  ]
  yield* (yield* Output).result(Schema.encodeSync(DocumentSummary)(document), facts.join(" "))
})

const options = {
  document: documentArgument,
  at: Flag.optional(timeFlag("at", "Schedule it for this time")),
  cancel: switchFlag("cancel", "Cancel that schedule instead"),
}

export const publish = Command.make(
  "publish",
  options,
  Effect.fnUntraced(function* ({ document, at, cancel }) {
    const [{ publishing }, params] = [yield* siteClient, { id: yield* documentNamed(document) }]
    const request = Option.match(at, {
      onNone: () => publishing.publish({ params, query: {}, payload: {} }),
      onSome: (time) => publishing.schedule({ params, payload: { at: time } }),
    })
    if (cancel) yield* publishing.cancelSchedule({ params })
    else yield* followUnlessLater((yield* request).runId, at)
    yield* showDocument(params.id)
  }),
).pipe(Command.withDescription("Make a document's draft live, now or at a time"))

export const unpublish = Command.make(
  "unpublish",
  options,
  Effect.fnUntraced(function* ({ document, at, cancel }) {
    const [{ publishing }, params] = [yield* siteClient, { id: yield* documentNamed(document) }]
    if (cancel) yield* publishing.cancelTakedown({ params })
    else yield* followUnlessLater((yield* publishing.unpublish({ params, payload: Record.getSomes({ at }) })).runId, at)
    yield* showDocument(params.id)
  }),
).pipe(Command.withDescription("Take a document down, now or at a time"))

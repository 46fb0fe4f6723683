import { formatInstant } from "../../../../services/platform/Instant.ts"
import { defaultPreviewHours } from "../../../../services/site/api/PublishingApi.ts"
import { Endpoints } from "../../../../services/cli/Endpoints.ts"
import { discardWhole, keptInWords } from "../../../../lib/site/Discarding.ts"
import { optionalFlag, switchFlag, timeFlag } from "../../flags.ts"
import { siteClient } from "../client.ts"
import { noteFlag, releaseArgument, releaseNamed } from "./named.ts"
import { limits } from "../../../../services/site/model/Limits.ts"
import { followUnlessLater, waitForRun } from "../waitForRun.ts"
import { describeRelease, problemLines, showRelease, stateOf } from "./describe.ts"
import { add, change, keep, remove } from "./contents.ts"
import { UndoReport } from "../../../../services/site/releases/Problems.ts"
import * as Schema from "effect/Schema"
import { ReleaseSummary } from "../../../../services/site/api/ReleasesApi.ts"
import { Output } from "../../../../services/cli/Output.ts"
import * as Option from "effect/Option"
import * as Flag from "effect/cli/Flag"
import * as Record from "effect/Record"
import * as Effect from "effect/Effect"
import { Confirmation, yesFlag } from "../../../../services/cli/Confirmation.ts"
import * as Command from "effect/cli/Command"
import * as Argument from "effect/cli/Argument"

const release = releaseArgument

const list = Effect.fnUntraced(function* () {
  const output = yield* Output
  const { releases } = yield* (yield* siteClient).releases.list({ query: { limit: limits.pageSize } })
  const rows = releases.map((one) => [one.name, String(one.size), stateOf(one), one.id])
  yield* output.result(
    { releases: releases.map((one) => Schema.encodeSync(ReleaseSummary)(one)) },
    rows.length === 0 ? "No releases." : output.table(["Release", "Changes", "", ""], rows),
  )
})

const create = Command.make(
  "create",
  { name: Argument.String("name") },
  Effect.fnUntraced(function* (payload) {
    yield* showRelease((yield* (yield* siteClient).releases.create({ payload })).id)
  }),
).pipe(Command.withDescription("Make an empty release"))

const show = Command.make("show", { release }, (named) =>
  Effect.flatMap(releaseNamed(named.release), showRelease),
).pipe(Command.withDescription("Show what a release holds, and its problems"))

const approve = Command.make(
  "approve",
  { release, note: noteFlag },
  Effect.fnUntraced(function* ({ note, ...named }) {
    const id = yield* releaseNamed(named.release)
    const counts = yield* (yield* siteClient).review.approveRelease({ params: { id }, payload: { note } })
    yield* (yield* Output).note(
      `Approved: ${counts.approved}. Left for someone else, since you wrote them: ${counts.own}.`,
    )
    yield* showRelease(id, counts)
  }),
).pipe(Command.withDescription("Approve the drafts that a release holds"))

const preview = Command.make(
  "preview",
  {
    release,
    hours: optionalFlag(Flag.Int("hours"), `How long it works; ${defaultPreviewHours} unless given`),
    revoke: switchFlag("revoke", "End all of its links instead"),
  },
  Effect.fnUntraced(function* ({ hours, revoke, ...named }) {
    const [output, { releases }, params] = [
      yield* Output,
      yield* siteClient,
      { id: yield* releaseNamed(named.release) },
    ]
    if (revoke) {
      yield* releases.revokePreviewLinks({ params })
      return yield* output.result({ revoked: params.id }, "Its links no longer work.")
    }
    const link = yield* releases.createPreviewLink({ params, query: Record.getSomes({ hours }) })
    const url = new URL(link.url, (yield* (yield* Endpoints).find("site")).url).href
    yield* output.result({ url, expiresAt: formatInstant(link.expiresAt) }, url)
  }),
).pipe(Command.withDescription("Print a link with which anyone browses the whole site as it will be"))

const publish = Command.make(
  "publish",
  { release, at: Flag.optional(timeFlag("at", "Schedule it for this time")) },
  Effect.fnUntraced(function* ({ at, ...named }) {
    const [{ releases }, params] = [yield* siteClient, { id: yield* releaseNamed(named.release) }]
    const { runId } = yield* Option.match(at, {
      onNone: () => releases.publish({ params, payload: {} }),
      onSome: (time) => releases.schedule({ params, payload: { at: time } }),
    })
    yield* followUnlessLater(runId, at)
    yield* showRelease(params.id, { runId })
  }),
).pipe(Command.withDescription("Make all of a release live, now or at a time"))

const cancel = Command.make(
  "cancel",
  { release },
  Effect.fnUntraced(function* (named) {
    const id = yield* releaseNamed(named.release)
    yield* (yield* siteClient).releases.cancelSchedule({ params: { id } })
    yield* showRelease(id)
  }),
).pipe(Command.withDescription("Cancel a release's schedule"))

const undo = Command.make(
  "undo",
  { release, yes: yesFlag },
  Effect.fnUntraced(function* ({ yes, ...named }) {
    const [output, { releases }, params] = [
      yield* Output,
      yield* siteClient,
      { id: yield* releaseNamed(named.release) },
    ]
    if (!yes) yield* output.note(describeRelease(output, yield* releases.get({ params })))
    yield* (yield* Confirmation).confirm("Take all of this back?", { yes })
    const { runId } = yield* releases.undo({ params })
    const report = yield* waitForRun(runId, UndoReport)
    const lines = [
      `Taken back: ${report.undone}. Left as they are: ${report.kept.count}.`,
      ...problemLines(output, report.kept.items),
    ]
    yield* output.result({ runId, ...report }, lines.join("\n"))
  }),
).pipe(Command.withDescription("Take a release back, keeping later drafts"))

const deleteRelease = Command.make(
  "delete",
  { release, yes: yesFlag },
  Effect.fnUntraced(function* ({ yes, ...named }) {
    const id = yield* releaseNamed(named.release)
    const question = "Delete it? Drafts stay, but its other planned changes are lost, and it can no longer be undone."
    yield* (yield* Confirmation).confirm(question, { yes })
    yield* (yield* siteClient).releases.delete({ params: { id } })
    yield* (yield* Output).result({ deleted: id }, "The release is deleted.")
  }),
).pipe(Command.withDescription("Delete a release. Drafts, and all that is live, stay"))

const discard = Command.make(
  "discard",
  { release, yes: yesFlag },
  Effect.fnUntraced(function* ({ yes, ...named }) {
    const id = yield* releaseNamed(named.release)
    yield* (yield* Confirmation).confirm("Discard it, and all that its maker wrote in its drafts?", { yes })
    const kept = yield* discardWhole((yield* siteClient).releases.discard({ params: { id } }))
    yield* (yield* Output).result({ discarded: id, kept }, keptInWords(kept))
  }),
).pipe(Command.withDescription("Delete a release, and take back what its maker wrote in its drafts"))

export const releases = Command.make("releases", {}, list).pipe(
  Command.withDescription("List, gather, publish and undo releases"),
  Command.withSubcommands([
    create,
    show,
    add,
    change,
    remove,
    keep,
    approve,
    preview,
    publish,
    cancel,
    undo,
    deleteRelease,
    discard,
  ]),
)

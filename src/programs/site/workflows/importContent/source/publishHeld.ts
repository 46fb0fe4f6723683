/** Publishes the documents that one import held for one reason, as that import left them. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { firstMissing } from "../../../../../lib/site/values/FieldValues.ts"
import type { Write } from "../../../../../services/platform/Batch.ts"
import { NotFound } from "../../../../../services/platform/Refusals.ts"
import { Runs } from "../../../../../services/platform/Runs.ts"
import { CurrentRun } from "../../../../../services/platform/Steps.ts"
import { CurrentActor, permit } from "../../../../../services/site/Access.ts"
import { Entities } from "../../../../../services/site/Entities.ts"
import { ImportContent } from "../../../../../services/site/ImportContent.ts"
import {
  HeldReport,
  type ImportedDocument,
  ImportReport,
  Imports,
  type PublishHeldParams,
  type Skip,
} from "../../../../../services/site/Imports.ts"
import { Documents } from "../../../../../services/site/Documents.ts"
import type { Content } from "../../../../../services/site/model/Content.ts"
import { type Change, changed, type Entity } from "../../../../../services/site/model/Entity.ts"
import { ScheduledRuns } from "../../../../../services/site/publish/ScheduledRuns.ts"
import { chunked } from "../../../../platform/inChunks.ts"
import { startAsActor } from "../../../commit.ts"
import { zoneOfAddresses } from "../../../documents/address.ts"
import { withContents } from "../../../documents/editions.ts"
import { approvalNeeded, goingLive, lacksApproval } from "../../../documents/goLive.ts"
import { commitAsRun } from "../../commitAsRun.ts"
import { findPart, getPart, putPart } from "./parts.ts"

/** The page of the import's report, and how many of the group's documents on it are done. */
const Position = Schema.Struct({ page: Schema.Int, offset: Schema.Int, totals: HeldReport })
type Position = typeof Position.Type

// A document that has moved costs two reads of its own, and a step may make 1,000 round trips to D1.
const documentsPerChunk = 100
const chunksPerStep = 4

export const requestPublishHeld = Effect.fn("requestPublishHeld")(function* (importRun: string, group: string) {
  yield* permit(yield* CurrentActor, "publish")
  const result = (yield* (yield* Runs).get(importRun))?.result
  if (!Schema.is(ImportReport)(result)) return yield* new NotFound({ message: "No finished import has this run id." })
  const { reportPages } = result
  // The documents are on the last pages.
  for (let page = reportPages - 1; page >= 0; page--) {
    const part = yield* findPart(importRun, "report", page)
    if (part === undefined)
      return yield* new NotFound({ message: "A report is kept for 7 days. Import again for a new one." })
    if (!part.documents.some(({ held }) => held?.group === group)) continue
    return yield* startAsActor(ImportContent, { kind: "held", importRun, reportPages: page + 1, group })
  }
  return yield* new NotFound({ message: "That import's report has no such group of held documents." })
})

type Outcome =
  | { readonly _tag: "published" | "scheduled"; readonly changes: ReadonlyArray<Change>; readonly at?: number }
  | { readonly _tag: "already" }
  | { readonly _tag: "skipped"; readonly reason: string }

const skipped = (reason: string): Outcome => ({ _tag: "skipped", reason })

/** Nothing if the document is still as the import left it. */
const outcomeIfChanged = (listed: ImportedDocument, current: Entity<"document"> | undefined): Outcome | undefined => {
  if (current === undefined) return skipped("It has been deleted since the import.")
  const { trashed, live, schedule } = current.state
  if (trashed) return skipped("It is in the trash.")
  if (live !== null || schedule?.held === false) return { _tag: "already" }
  return current.version === listed.held?.version ? undefined : skipped("It has been changed since the import.")
}

const publishOne = Effect.fnUntraced(function* (
  document: Entity<"document">,
  collection: Entity<"collection">,
  content: Content,
  now: number,
  timeZone: string,
) {
  const missing = firstMissing(collection.state, content.values)
  if (missing) return skipped(`It has no ${missing.name}, which is required.`)
  if (lacksApproval(collection.state, document.state.draft)) return skipped(approvalNeeded)
  const { importHold: _, ...state } = document.state
  const at = state.draft.date ?? now
  if (at > now) {
    const changes = [changed(document, { ...state, schedule: { at, held: false } })]
    return { _tag: "scheduled", changes, at } satisfies Outcome
  }
  return yield* goingLive({ document: { ...document, state }, collection }, now, timeZone).pipe(
    Effect.map(({ changes }): Outcome => ({ _tag: "published", changes })),
    Effect.catchTag(["PathTaken", "Conflict"], ({ message }) => Effect.succeed(skipped(message))),
  )
})

/** Decides for the first of the listed documents: as many as have contents that fit in memory, and at least one. */
const decide = Effect.fnUntraced(function* (listed: ReadonlyArray<ImportedDocument>) {
  const now = yield* Clock.currentTimeMillis
  const ids = listed.map(({ id }) => id)
  const current = yield* (yield* Imports).existing("document", ids)
  const unchanged = listed.flatMap((one) => (outcomeIfChanged(one, current.get(one.id)) ? [] : current.get(one.id)!))
  const loaded = new Map((yield* withContents(unchanged)).map((document) => [document.id, document]))
  const collections = yield* (yield* Entities).getMany("collection", [
    ...new Set(unchanged.map(({ state }) => state.collection)),
  ])
  const timeZone = yield* zoneOfAddresses(...collections.values())
  const outcomes: Array<Outcome & { readonly listed: ImportedDocument }> = []
  for (const one of listed) {
    const [outcome, document] = [outcomeIfChanged(one, current.get(one.id)), loaded.get(one.id)]
    if (outcome !== undefined) outcomes.push({ ...outcome, listed: one })
    else if (document === undefined) break
    else {
      const collection = collections.get(document.state.collection)!
      outcomes.push({ ...(yield* publishOne(document, collection, document.contents[0]!, now, timeZone)), listed: one })
    }
  }
  return { outcomes, assumes: [...collections.values()] }
})

const noTotals = { kind: "held", published: 0, scheduled: 0, already: 0, skipped: 0, reportPages: 0 } as const
const from = { page: 0, offset: 0, totals: noTotals }

export const publishGroup = (params: PublishHeldParams) =>
  chunked({ cursor: Position, from, chunksPerStep }, function* ({ page, offset, totals }) {
    const run = yield* CurrentRun
    const { documents } = yield* getPart(params.importRun, "report", page)
    const group = documents.filter(({ held }) => held?.group === params.group)
    const { outcomes, assumes } = yield* decide(group.slice(offset, offset + documentsPerChunk))
    const count = (tag: Outcome["_tag"]) => totals[tag] + outcomes.filter(({ _tag }) => _tag === tag).length

    const skips = outcomes.flatMap((outcome): Skip | [] =>
      outcome._tag === "skipped"
        ? { source: `"${outcome.listed.title}" (${outcome.listed.url})`, reason: outcome.reason }
        : [],
    )
    if (skips.length > 0) yield* putPart(run.id, "report", totals.reportPages, { documents: [], skipped: skips })

    const changes = outcomes.flatMap((outcome) => ("changes" in outcome ? outcome.changes : []))
    const schedules = outcomes.flatMap((outcome) =>
      outcome._tag === "scheduled" ? { documentId: outcome.listed.id, at: outcome.at! } : [],
    )
    const scheduledRuns = yield* (yield* ScheduledRuns).prepare(schedules, run)
    const isPageDone = offset + outcomes.length >= group.length
    const cursor: Position = {
      page: isPageDone ? page + 1 : page,
      offset: isPageDone ? 0 : offset + outcomes.length,
      totals: {
        kind: "held",
        published: count("published"),
        scheduled: count("scheduled"),
        already: count("already"),
        skipped: count("skipped"),
        reportPages: totals.reportPages + Math.min(skips.length, 1),
      },
    }
    const free = (yield* Documents).requireFreeLivePaths(changes)
    const commit = (...alongside: ReadonlyArray<Write>) =>
      Effect.andThen(
        commitAsRun({ action: "publish", changes, assumes }, free, ...alongside, scheduledRuns.write),
        scheduledRuns.start,
      )
    return {
      cursor,
      done: cursor.page === params.reportPages,
      progress: { done: cursor.page, total: params.reportPages },
      ...(changes.length > 0 && { commit }),
    }
  })

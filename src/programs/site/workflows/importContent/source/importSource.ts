/** The content kind of ImportContent: another system's posts, pages and files, into a site that may be in use. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { uploadFolder } from "../../../../../lib/site/backup/Files.ts"
import { SourceInvalid } from "../../../../../lib/site/sources/Items.ts"
import { Batch } from "../../../../../services/platform/Batch.ts"
import { Blobs } from "../../../../../services/platform/Blobs.ts"
import { CurrentRun, step, type Transient } from "../../../../../services/platform/Steps.ts"
import { Outdated, PathTaken } from "../../../../../services/site/Commits.ts"
import { ImportReport, type ImportParams, type ReportPage } from "../../../../../services/site/Imports.ts"
import { inChunks } from "../../../../platform/inChunks.ts"
import { takeLock } from "../../../../platform/lock.ts"
import { deleteFolder } from "../../../backup/bucket.ts"
import { requestAggregates, requestPurge } from "../../../publish/steps.ts"
import { indexQueued } from "../../../search/indexing.ts"
import { copyDownloads, copyFiles } from "./copyMedia.ts"
import { getPart, partKey, type Parts, putPart } from "./parts.ts"
import { Inventory, stage } from "./stage.ts"
import { writeEntries } from "./writeEntries.ts"
import { writeStructure } from "./writeStructure.ts"

type Kind = keyof Inventory["parts"]
type Totals = Omit<ImportReport, "kind">

const { kind: _, ...totalFields } = ImportReport.fields
const Position = Schema.Struct({ part: Schema.Int, done: Schema.Int, totals: Schema.Struct(totalFields) })

const add = (totals: Totals, { documents, copied = 0 }: PartDone): Totals => {
  const count = (...statuses: ReadonlyArray<string>) =>
    documents.filter(({ status }) => statuses.includes(status)).length
  return {
    published: totals.published + count("published"),
    drafts: totals.drafts + count("draft"),
    scheduled: totals.scheduled + count("scheduled"),
    media: totals.media + copied,
    reportPages: totals.reportPages + 1,
  }
}

interface PartDone extends ReportPage {
  readonly copied?: number
}

/** An editor got in between a part's reading and its commit. */
const whileContended = {
  schedule: Schedule.recurs(5),
  while: (error: unknown) => error instanceof Outdated || error instanceof PathTaken,
}

/** One step that goes through the parts of a kind. `work` makes one commit, and is safe to repeat. */
const eachPart = <K extends Kind, R>(
  name: string,
  { kind, inventory, totals }: { readonly kind: K; readonly inventory: Inventory; readonly totals: Totals },
  work: (part: Parts[K]) => Effect.Effect<PartDone, SourceInvalid | Transient, R>,
) => {
  const { count, items } = inventory.parts[kind]
  const chunk = Effect.fnUntraced(function* (at: typeof Position.Type) {
    const { id } = yield* CurrentRun
    const part = yield* getPart(id, kind, at.part)
    const { documents, skipped, copied } = yield* Effect.retry(work(part), whileContended)
    yield* putPart(id, "report", at.totals.reportPages, { documents, skipped })
    const cursor = {
      part: at.part + 1,
      done: at.done + part.length,
      totals: add(at.totals, { documents, skipped, copied }),
    }
    return { cursor, done: cursor.part === count, progress: { done: cursor.done, total: items } }
  })
  const options = {
    cursor: Position,
    from: { part: 0, done: 0, totals },
    errors: SourceInvalid,
    timeout: "29 minutes",
  } as const
  return count === 0 ? Effect.succeed(totals) : Effect.map(inChunks(name, options, chunk), (end) => end.totals)
}

/** The report stays, until the sweep clears the scratch folder. */
const finish = Effect.fnUntraced(function* ({ upload }: ImportParams, { parts }: Inventory) {
  const { id, noWayBack } = yield* CurrentRun
  yield* (yield* Batch).write(noWayBack)
  yield* requestPurge
  yield* requestAggregates
  const keys = Object.entries(parts).flatMap(([kind, { count }]) =>
    Array.from({ length: count }, (_, index) => partKey(id, kind as Kind, index)),
  )
  yield* (yield* Blobs).delete(keys)
  yield* deleteFolder(uploadFolder(upload))
})

export const importSource = Effect.fn("importSource")(function* (params: ImportParams) {
  const inventory = yield* step("read the source", stage(params), {
    result: Inventory,
    errors: SourceInvalid,
    timeout: "29 minutes",
  })
  yield* takeLock()
  let totals: Totals = { published: 0, drafts: 0, scheduled: 0, media: 0, reportPages: inventory.reportPages }
  const of = <K extends Kind>(kind: K) => ({ kind, inventory, totals })
  totals = yield* eachPart("write menus, terms and settings", of("furnishings"), (part) => writeStructure(part, params))
  totals = yield* eachPart("copy media", of("files"), (part) => copyFiles(part, params))
  totals = yield* eachPart("download media", of("downloads"), copyDownloads)
  totals = yield* eachPart("write documents", of("entries"), (part) => writeEntries(part, params))
  yield* indexQueued
  yield* step("refresh pages", finish(params, inventory))
  return { kind: "content", ...totals } as const
})

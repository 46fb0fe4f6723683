/** Writes the staged parts of an import to the site, one commit for each, and counts what was written. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { uploadFolder } from "../../../../../lib/site/backup/Files.ts"
import { SourceInvalid } from "../../../../../lib/site/sources/Items.ts"
import { Batch } from "../../../../../services/platform/Batch.ts"
import { Blobs } from "../../../../../services/platform/Blobs.ts"
import { CurrentRun, type Transient } from "../../../../../services/platform/Steps.ts"
import { Outdated, PathTaken } from "../../../../../services/site/Commits.ts"
import { type ImportParams, ImportTotals, type ReportPage } from "../../../../../services/site/Imports.ts"
import { chunked, inChunks } from "../../../../platform/inChunks.ts"
import { deleteFolder } from "../../../backup/bucket.ts"
import { requestAggregates, requestPages, requestPurge } from "../../../publish/steps.ts"
import { getPart, partKey, type Parts, putPart } from "./parts.ts"
import { Inventory } from "./stage.ts"

type Kind = keyof Inventory["parts"]

const Position = Schema.Struct({ part: Schema.Int, done: Schema.Int, totals: ImportTotals })

const add = (totals: ImportTotals, { documents, copied = 0 }: PartDone): ImportTotals => {
  const count = (wanted: string) => documents.filter(({ status }) => status === wanted).length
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

/** An editor wrote between the reads for a part and its commit. */
const whileRacing = {
  schedule: Schedule.recurs(5),
  while: (error: unknown) => error instanceof Outdated || error instanceof PathTaken,
}

/** One step that goes through the parts of a kind. `work` makes one commit, and is safe to repeat. */
export const inParts = <K extends Kind, R>(
  name: string,
  { kind, inventory, totals }: { readonly kind: K; readonly inventory: Inventory; readonly totals: ImportTotals },
  work: (part: Parts[K]) => Effect.Effect<PartDone, SourceInvalid | Transient, R>,
) => {
  const { count, items } = inventory.parts[kind] ?? { count: 0, items: 0 }
  const from = { part: 0, done: 0, totals }
  // Addresses below a language's prefix take a statement each, so a part may take over a hundred round trips.
  const limit = kind === "addresses" && { chunksPerStep: 4 }
  const parts = chunked(
    { cursor: Position, from, errors: SourceInvalid, timeout: "29 minutes", ...limit },
    function* (at) {
      const { id } = yield* CurrentRun
      const part = yield* getPart(id, kind, at.part)
      const written = yield* Effect.retry(work(part), whileRacing)
      yield* putPart(id, "report", at.totals.reportPages, { documents: written.documents, skipped: written.skipped })
      const cursor = { part: at.part + 1, done: at.done + part.length, totals: add(at.totals, written) }
      return { cursor, done: cursor.part === count, progress: { done: cursor.done, total: items } }
    },
  )
  return count === 0 ? Effect.succeed(totals) : Effect.map(inChunks(name, parts), (end) => end.totals)
}

/** The report stays, until prune clears the scratch folder. */
export const finishImport = Effect.fnUntraced(function* ({ upload }: ImportParams, { parts }: Inventory) {
  const { id, noWayBack } = yield* CurrentRun
  yield* (yield* Batch).write(noWayBack)
  const keys = Object.entries(parts).flatMap(([kind, { count }]) =>
    Array.from({ length: count }, (_, index) => partKey(id, kind as Kind, index)),
  )
  const removals = [(yield* Blobs).delete(keys), deleteFolder(uploadFolder(upload))]
  yield* Effect.all([requestPurge, requestAggregates, requestPages, ...removals], { concurrency: 5, discard: true })
})

/** The steps that a restore and a clear share. From `closeSite` to `openSite`, nobody else sees or changes the site. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Batch } from "../../../../../services/platform/Batch.ts"
import { Keeper } from "../../../../../services/platform/Keeper.ts"
import { Conflict } from "../../../../../services/platform/Refusals.ts"
import { CurrentRun, step } from "../../../../../services/platform/Steps.ts"
import {
  holdsContent,
  notEmptyMessage,
  type RestoreParams,
  Restores,
} from "../../../../../services/site/backup/Restores.ts"
import { RowKey } from "../../../../../services/site/backup/Snapshots.ts"
import { Commits } from "../../../../../services/site/Commits.ts"
import { aggregatesTask, purgeTask } from "../../../../../services/site/public/EdgeCache.ts"
import { pagesPrefix } from "../../../../../services/site/public/StoredPages.ts"
import { ScheduledRuns } from "../../../../../services/site/publish/ScheduledRuns.ts"
import { Schedule } from "../../../../../services/site/publish/Workflows.ts"
import { Timeline } from "../../../../../services/site/rewind/Timeline.ts"
import { inChunks } from "../../../../platform/inChunks.ts"
import { deleteFolder } from "../../../backup/bucket.ts"
import { settingChanges } from "../../../settings.ts"
import { makeBackup } from "../../exportBackup/exportBackup.ts"

type Clearing = Pick<RestoreParams, "replace" | "seen">

export const requireEmpty = Effect.gen(function* () {
  if (holdsContent(yield* (yield* Restores).condition)) yield* new Conflict({ message: notEmptyMessage })
})

export const requireAsConfirmed = Effect.fnUntraced(function* (seen: number | undefined) {
  if (seen === undefined) return
  const { head, epoch } = yield* (yield* Timeline).present
  // Without an epoch, an earlier try has already cleared the site.
  if (epoch === null || head === seen) return
  yield* new Conflict({
    message: "Nothing was removed: the site was changed after you were asked. Confirm again, and those changes go too.",
  })
})

/** Looks only once the site is closed, so that no write can come between the look and the clearing. */
const closeSite = Effect.fnUntraced(function* ({ replace, seen }: Clearing) {
  const restores = yield* Restores
  const run = yield* CurrentRun
  yield* (yield* Batch).write(restores.close(run.id))
  yield* replace ? requireAsConfirmed(seen) : requireEmpty
  return holdsContent(yield* restores.condition)
})

const removeContent = inChunks(
  "clear the site",
  { cursor: Schema.Int, from: 0 },
  Effect.fnUntraced(function* (removed) {
    const restores = yield* Restores
    const removal = yield* restores.nextRemoval
    const done = removed + (removal?.rows ?? 0)
    return {
      cursor: done,
      done: removal === undefined,
      writes: [restores.requireClosedBy((yield* CurrentRun).id), restores.beginRebuilding, removal?.write ?? []],
      progress: { done, unit: "rows" },
    }
  }),
)

/** Leaves the site closed and without content. Gives the id of the backup of what it held, if it held anything. */
export const closeAndClear = Effect.fnUntraced(function* (clearing: Clearing) {
  const hasContent = yield* step("close the site", closeSite(clearing), { result: Schema.Boolean, errors: Conflict })
  const previous = hasContent ? (yield* makeBackup).id : null
  yield* removeContent
  yield* step("remove the stored pages", deleteFolder(pagesPrefix))
  return previous
})

export const deriveTables = (total: number) =>
  inChunks(
    "rebuild lists and addresses",
    { cursor: Schema.Struct({ after: RowKey, versions: Schema.Int }), from: { after: [], versions: 0 } },
    Effect.fnUntraced(function* (at) {
      const restores = yield* Restores
      const { write, last, versions } = yield* restores.nextProjection(at.after)
      const done = Math.min(at.versions + versions, total)
      return {
        cursor: { after: last ?? [], versions: done },
        done: last === undefined,
        writes: [restores.requireClosedBy((yield* CurrentRun).id), write],
        progress: { done, total, unit: "versions" },
      }
    }),
  )

const schedulesPerChunk = 1000

/** Only those that are still to come. */
export const restartSchedules = inChunks(
  "restart the schedules",
  { cursor: Schema.NullOr(Schedule), from: null },
  Effect.fnUntraced(function* (last) {
    const after = last ?? { at: yield* Clock.currentTimeMillis, documentId: "" }
    const schedules = yield* (yield* Restores).schedulesAfter(after, schedulesPerChunk)
    const { write } = yield* (yield* ScheduledRuns).prepare(schedules, (yield* CurrentRun).actor)
    return { cursor: schedules.at(-1) ?? after, done: schedules.length < schedulesPerChunk, writes: [write] }
  }),
)

export const openSite = Effect.gen(function* () {
  const restores = yield* Restores
  const run = yield* CurrentRun
  const { rebuilding } = yield* restores.condition
  if (rebuilding === undefined) return
  const { changes } = yield* settingChanges(rebuilding)
  const guards = [restores.requireClosedBy(run.id)]
  if (changes.length > 0) {
    yield* (yield* Commits).commit({ action: "restore", actor: run.actor, runId: run.id, changes }, ...guards)
  }
  yield* (yield* Batch).write(...guards, restores.finishRebuilding, run.noWayBack)
  // Each would have its turn within minutes anyway.
  const keeper = yield* Keeper
  for (const task of [purgeTask, aggregatesTask, "runs", "schedules"]) yield* Effect.ignore(keeper.wake(task))
})

/** After a failure. A site that has lost nothing yet goes on as it was; half a site stays closed. */
export const reopenIfWhole = step(
  "reopen the site if it is whole",
  Effect.gen(function* () {
    const run = yield* CurrentRun
    yield* (yield* Batch).write((yield* Restores).reopenIfWhole(run.id))
  }),
)

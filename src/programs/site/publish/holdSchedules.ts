/** Makes schedules wait for a person. ScheduledPublish checks the maker's access again, so these only show it sooner. */
import { heldEvent } from "../releases/events.ts"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Write } from "../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { Commits } from "../../../services/site/Commits.ts"
import { lostAccessReason, overdueReason, takenDown } from "../../../services/site/model/Document.ts"
import { type Change, changed, type Entity } from "../../../services/site/model/Entity.ts"
import { type Scheduled, Schedules } from "../../../services/site/publish/Schedules.ts"
import { chunked } from "../../platform/inChunks.ts"
import { retryOnConflict } from "../commit.ts"

const schedulesPerCommit = 500

export const holding = (scheduled: Scheduled, reason: string): Change =>
  changed(scheduled, {
    ...scheduled.state,
    schedule: { ...scheduled.state.schedule, held: true, reason },
  } as Scheduled["state"])

const isRelease = <S extends Scheduled>(scheduled: S): scheduled is S & Entity<"release"> =>
  scheduled.type === "release"

/** The hold is attributed to whoever set the schedule, so that a rewind of their work sees no conflict. */
const holdSome = Effect.gen(function* () {
  const documents = yield* (yield* Schedules).toHold({}, schedulesPerCommit)
  for (const theirs of Object.values(Arr.groupBy(documents, ({ by, state }) => state.schedule?.token ?? by))) {
    yield* (yield* Commits).commit(
      {
        actor: theirs[0].by,
        token: theirs[0].state.schedule?.token,
        action: "hold",
        changes: theirs.map((scheduled) => holding(scheduled, lostAccessReason)),
      },
      ...(yield* Effect.forEach(theirs.filter(isRelease), (release) => heldEvent(release, lostAccessReason))),
    )
  }
  return documents.length
})

/** Call after revoking access. This fails while the site is closed, and the revocation still holds. */
export const holdUnauthorized = retryOnConflict(holdSome).pipe(
  Effect.repeat({ while: (held) => held === schedulesPerCommit }),
  Effect.asVoid,
  Effect.catch((error) => Effect.logWarning(`Schedules will be held only when they fall due: ${error.message}`)),
)

/**
 * For a run that brings old schedules back. With `overdue`, also those whose time has passed, and first it takes down
 * what was to come down by now. Gives how many it held.
 */
export const holdBroughtBack = ({ overdue }: { readonly overdue: boolean }) =>
  chunked({ cursor: Schema.Int, from: 0 }, function* (count) {
    const [{ id: runId, actor }, commits] = [yield* CurrentRun, yield* Commits]
    const now = yield* Clock.currentTimeMillis
    const committing =
      (action: string, changes: ReadonlyArray<Change>) =>
      (...alongside: ReadonlyArray<Write>) =>
        commits.commit({ actor, action, runId, changes }, ...alongside)
    const expired = overdue ? yield* (yield* Schedules).toTakeDown(now, schedulesPerCommit) : []
    if (expired.length > 0) {
      const takedowns = expired.map((document) => changed(document, takenDown(document.state)))
      return { cursor: count, done: false, commit: committing("unpublish", takedowns) }
    }

    const among = overdue ? { dueBy: now } : {}
    const reasonFor = ({ state }: Scheduled) =>
      overdue && state.schedule!.at <= now ? overdueReason("a restore") : lostAccessReason
    const changes = (yield* (yield* Schedules).toHold(among, schedulesPerCommit)).map((document) =>
      holding(document, reasonFor(document)),
    )
    const done = changes.length < schedulesPerCommit
    return { cursor: count + changes.length, done, ...(changes.length > 0 && { commit: committing("hold", changes) }) }
  })

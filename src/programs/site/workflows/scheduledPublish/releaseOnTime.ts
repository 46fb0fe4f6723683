import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { wakePluginsSoon } from "../../packages/events.ts"
import { heldEvent } from "../../releases/events.ts"
import { lostAccessReason } from "../../../../services/site/model/Document.ts"
import { holding } from "../../publish/holdSchedules.ts"
import { commitRelease, readyPlan, requireNothingHiddenBy } from "../../releases/publish.ts"
import { Schedules } from "../../../../services/site/publish/Schedules.ts"
import { ReleaseSchedule } from "../../../../services/site/publish/Workflows.ts"
import { type OpenRelease, Releases } from "../../../../services/site/releases/Releases.ts"
import * as Effect from "effect/Effect"
import { CurrentRun, Skipped } from "../../../../services/platform/Steps.ts"
import { Conflict } from "../../../../services/platform/Refusals.ts"
import { Commits } from "../../../../services/site/Commits.ts"
import * as Clock from "effect/Clock"

/** An editor's autosave can outdate the commit. Trying again at once keeps a busy release on time. */
const immediateRetries = 10

export const releaseIfStillScheduled = Effect.fnUntraced(
  function* ({ releaseId, at }: ReleaseSchedule) {
    const run = yield* CurrentRun
    // An earlier attempt's commit went through, and only its reply was lost.
    if ((yield* (yield* Timeline).firstCommitOf(run.id)) !== undefined) return
    const open = yield* (yield* Releases).open(releaseId)
    const schedule = open?.release.state.schedule
    if (open === undefined || schedule?.at !== at)
      return yield* new Skipped({ reason: "The schedule was changed or cancelled." })
    if (schedule.held)
      return yield* new Skipped({ reason: "The schedule is held until someone publishes the release." })
    if ((yield* (yield* Schedules).toHold({ id: releaseId }, 1)).length > 0) return yield* hold(open, lostAccessReason)
    if (schedule.size !== open.size)
      return yield* hold(open, "A rewind has changed what it holds since it was scheduled.")

    const release = Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      if (schedule.mayOrganize === false) yield* requireNothingHiddenBy({ permissions: [] }, open, now)
      const authorship = { actor: schedule.by ?? run.actor, token: schedule.token, runId: run.id }
      yield* commitRelease(open, yield* readyPlan(open, now), authorship)
    })
    yield* Effect.catchTag(release, ["ReleaseRefused", "Forbidden"], ({ message }) => hold(open, message))
  },
  Effect.retry({ times: immediateRetries, while: ({ _tag }) => _tag === "Outdated" || _tag === "PathTaken" }),
)

/** No retry can mend the cause, so the schedule waits for a person, and the failed run tells them why. */
const hold = Effect.fnUntraced(function* (open: OpenRelease, cause: string) {
  const { actor } = yield* CurrentRun
  const event = yield* heldEvent(open.release, cause)
  // It does not name the run, or a retry would take it for the release.
  const unchanged = (yield* Releases).requireUnchanged(open)
  yield* (yield* Commits).commit({ action: "hold", actor, changes: [holding(open.release, cause)] }, unchanged, event)
  yield* wakePluginsSoon
  return yield* new Conflict({ message: `Nothing of "${open.release.state.name}" was published. ${cause}` })
})

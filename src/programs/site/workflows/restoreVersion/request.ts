/** Turns a request into commit numbers at once, so that waiting for the lock does not change what it means. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { formatInstant } from "../../../../services/platform/Instant.ts"
import { Conflict, invalid, NotFound } from "../../../../services/platform/Refusals.ts"
import { hasEnded, Runs } from "../../../../services/platform/Runs.ts"
import type { RewindRequest } from "../../../../services/site/api/TimeTravelApi.ts"
import { type Limits, RestoreVersion, RewindReport } from "../../../../services/site/rewind/RestoreVersion.ts"
import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { requester, retryOnConflict } from "../../commit.ts"
import { withPersonId } from "../../timeline.ts"
import { lastPreview, presentSite } from "../lastPreview.ts"

/** The caller's clock may be a little ahead of ours. */
const clockSkewMs = 60_000

/** A misspelt name would otherwise look like a rewind with nothing to do. */
const requireKnown = Effect.fnUntraced(function* ({ collection, person, token }: Limits) {
  const timeline = yield* Timeline
  if (collection !== undefined && !(yield* timeline.hasExisted(collection))) {
    return yield* new NotFound({ message: `There has been no collection "${collection}".` })
  }
  if (person !== undefined && !(yield* timeline.hasCommitted({ person }))) {
    return yield* new NotFound({ message: "Nobody with that email or id has changed anything." })
  }
  if (token !== undefined && !(yield* timeline.hasCommitted({ token }))) {
    return yield* new NotFound({ message: "Nothing has been changed with that token." })
  }
})

const justBefore = Effect.fnUntraced(function* (runId: string) {
  const run = yield* (yield* Runs).get(runId)
  if (run && !hasEnded(run.status)) return yield* new Conflict({ message: "That run has not ended yet." })
  const first = yield* (yield* Timeline).firstCommitOf(runId)
  if (first === undefined) return yield* new NotFound({ message: "No run with that id has changed anything." })
  return { commit: first - 1 }
})

const momentAsked = Effect.fnUntraced(function* ({ to, toCommit, run }: RewindRequest, head: number) {
  const refuse = (message: string) => invalid(["to"], message)
  if (to !== undefined && toCommit !== undefined)
    return yield* refuse("Give a time or a commit to go back to, not both.")
  if (to !== undefined && to > (yield* Clock.currentTimeMillis) + clockSkewMs) {
    return yield* refuse(`${formatInstant(to)} is in the future.`)
  }
  if (toCommit !== undefined && toCommit > head) return yield* refuse(`The last commit is ${head}.`)
  const beforeRun = run === undefined ? undefined : yield* justBefore(run)
  const asked = to !== undefined ? { at: to } : toCommit !== undefined ? { commit: toCommit } : beforeRun
  if (asked === undefined) return yield* refuse("Give a time or a commit to go back to, or a run to undo.")
  return yield* (yield* Timeline).momentAt(asked)
})

const shownBy = Effect.fnUntraced(function* (previewId: string) {
  const result = (yield* (yield* Runs).get(previewId))?.result
  const { changes, conflicts } = yield* Effect.orDie(
    Schema.decodeUnknownEffect(Schema.toCodecJson(RewindReport))(result),
  )
  const spared = conflicts.items.filter(({ kind }) => kind !== "edited").map(({ type, id }) => `${type} ${id}`)
  return { changes: changes.count, spared }
})

export const requestRewind = Effect.fn("requestRewind")(function* (request: RewindRequest) {
  const { to, toCommit, seen: _, dryRun = false, ...named } = request
  const limits = yield* withPersonId(named)
  const present = yield* presentSite
  yield* requireKnown(limits)
  const { commit, at } = yield* momentAsked(request, present.head)
  const { collection, person, token, run } = limits
  const same = { to: commit, collection, person, token, run }
  const { seen, previewId } = yield* lastPreview(RestoreVersion, request, same, present)
  const params = {
    to: commit,
    toTime: at,
    seen: Math.max(commit, seen),
    epoch: present.epoch,
    dryRun,
    ...limits,
    ...(previewId !== undefined && { previewed: yield* shownBy(previewId) }),
  }
  return { runId: yield* (yield* Runs).start(RestoreVersion, params, yield* requester) }
}, retryOnConflict)

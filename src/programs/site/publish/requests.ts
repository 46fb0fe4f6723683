/** Each request commits its change and queues its run in one batch. Visitors see the change from that commit on. */
import { formerPlaceOf } from "../../../services/site/publish/Publications.ts"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch, type Write } from "../../../services/platform/Batch.ts"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { Runs } from "../../../services/platform/Runs.ts"
import type { Definition } from "../../../services/platform/Workflow.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import type { Commit } from "../../../services/site/Commits.ts"
import { Entities, type Version } from "../../../services/site/Entities.ts"
import { type Document, scheduleBy, withdrawn } from "../../../services/site/model/Document.ts"
import { changed, type Entity } from "../../../services/site/model/Entity.ts"
import { PublishDocument, ScheduledPublish, UnpublishDocument } from "../../../services/site/publish/Workflows.ts"
import { commitAsActor, requester, retryOnConflict } from "../commit.ts"
import { goingLive, requireApproved, requireComplete, requireMayGoLive } from "../documents/goLive.ts"
import { openToChange } from "../documents/open.ts"
import { versionsLookedAt } from "../documents/openDrafts.ts"
import { requireDraftSeen } from "../documents/save.ts"

type About = { readonly documentId: string } | { readonly releaseId: string }

const subjectOf = (params: About): string => ("releaseId" in params ? params.releaseId : params.documentId)

export const commitWithRun = Effect.fnUntraced(function* <Params extends About, Result>(
  commit: Omit<Commit, "actor">,
  workflow: Definition<Params, Result>,
  params: NoInfer<Params>,
  ...alongside: ReadonlyArray<Write>
) {
  const subject = subjectOf(params)
  const run = yield* (yield* Runs).prepare(workflow, params, { ...(yield* requester), subject })
  // A scheduled run's id goes on the commit that it makes at its time, not on this one.
  const runId = "at" in params ? undefined : run.id
  if (commit.changes.length > 0) yield* commitAsActor({ ...commit, runId }, ...alongside, run.write)
  else yield* (yield* Batch).write(run.write)
  yield* run.start
  return { runId: run.id }
})

const isWithdrawal = ({ action, state }: Version<"document">): boolean =>
  ["unpublish", "unschedule", "trash"].includes(action) ||
  (["release", "undo release"].includes(action) && !state?.live)

/** Or else a request that is repeated after a lost reply would undo what someone did in between. */
const requireNotWithdrawnSince = Effect.fnUntraced(function* (document: Entity<"document">, seen: number | undefined) {
  yield* requireDraftSeen(document, seen)
  if (seen === undefined || seen === document.version) return
  const versions = yield* (yield* Entities).history("document", document.id, { limit: versionsLookedAt })
  if (versions.some((later) => later.version > seen && isWithdrawal(later))) {
    yield* new Conflict({
      message: "Someone has taken the document down, or cancelled its schedule, since you loaded it.",
    })
  }
})

/** Refused if the draft has changed, or was withdrawn, since any of the versions in `seen`. */
export const requestPublish = Effect.fn("requestPublish")(function* (
  documentId: string,
  ...seen: ReadonlyArray<number | undefined>
) {
  const open = yield* openToChange(documentId)
  for (const version of seen) yield* requireNotWithdrawnSince(open.document, version)
  yield* requireComplete(open)
  const now = yield* Clock.currentTimeMillis
  yield* requireMayGoLive(yield* CurrentActor, [open], now)
  const { changes, free } = yield* goingLive(open, now)
  const params = { documentId, formerPath: open.document.state.live?.path ?? null }
  return yield* commitWithRun({ action: "publish", changes, assumes: [open.collection] }, PublishDocument, params, free)
}, retryOnConflict)

/** Commits `next`, a state of the document that is neither live nor scheduled, and starts UnpublishDocument. */
export const takeDown = (document: Entity<"document">, next: Document, action: string) => {
  const { live, schedule, takedownAt } = document.state
  const changes = live || schedule || takedownAt !== undefined ? [changed(document, next)] : []
  const params = { documentId: document.id, former: formerPlaceOf(document.state) }
  return commitWithRun({ action, changes }, UnpublishDocument, params)
}

export const requestUnpublish = Effect.fn("requestUnpublish")(function* (documentId: string) {
  const { document } = yield* openToChange(documentId)
  return yield* takeDown(document, withdrawn(document.state), "unpublish")
}, retryOnConflict)

/** A time that has passed publishes at once. */
export const requestSchedule = Effect.fn("requestSchedule")(function* (documentId: string, at: number, seen?: number) {
  const open = yield* openToChange(documentId)
  yield* requireNotWithdrawnSince(open.document, seen)
  yield* requireComplete(open)
  yield* requireApproved(open)
  yield* requireMayGoLive(yield* CurrentActor, [open], at)
  const schedule = scheduleBy(yield* CurrentActor, at)
  const changes = [changed(open.document, { ...open.document.state, schedule })]
  return yield* commitWithRun({ action: "schedule", changes }, ScheduledPublish, { documentId, at })
}, retryOnConflict)

/** What is live stays live. */
export const cancelSchedule = Effect.fn("cancelSchedule")(function* (documentId: string) {
  const { document } = yield* openToChange(documentId)
  if (document.state.schedule === null) return
  yield* commitAsActor({ action: "unschedule", changes: [changed(document, { ...document.state, schedule: null })] })
}, retryOnConflict)

/** Whatever is live at that time comes down. A time that has passed means now. */
export const requestTakedown = Effect.fn("requestTakedown")(function* (documentId: string, at: number) {
  const { document } = yield* openToChange(documentId)
  const changes = [changed(document, { ...document.state, takedownAt: at })]
  return yield* commitWithRun({ action: "schedule takedown", changes }, UnpublishDocument, { documentId, at })
}, retryOnConflict)

export const cancelTakedown = Effect.fn("cancelTakedown")(function* (documentId: string) {
  const { document } = yield* openToChange(documentId)
  const { takedownAt, ...state } = document.state
  if (takedownAt !== undefined) yield* commitAsActor({ action: "cancel takedown", changes: [changed(document, state)] })
}, retryOnConflict)

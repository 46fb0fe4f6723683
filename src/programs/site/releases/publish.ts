/** Making a release live, now or at a time. As with a document, a request commits its change and queues its run in one batch. */
import { wakePluginsSoon } from "../packages/events.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { documentEvents, releaseEvent } from "./events.ts"
import { scheduleBy } from "../../../services/site/model/Document.ts"
import { requireMayGoLive } from "../documents/goLive.ts"
import { openRelease, releaseHead, requireChangeable, requireRevision } from "./open.ts"
import { commitWithRun } from "../publish/requests.ts"
import { commitAsActor, requester, retryOnConflict } from "../commit.ts"
import { changed } from "../../../services/site/model/Entity.ts"
import type { Write } from "../../../services/platform/Batch.ts"
import { Runs } from "../../../services/platform/Runs.ts"
import { maxProblems, ReleaseRefused } from "../../../services/site/releases/Problems.ts"
import { PublishDocument, ScheduledPublish } from "../../../services/site/publish/Workflows.ts"
import { type Plan, planRelease, summaryOfProblems } from "./plan.ts"
import { PendingType, pendingTypes } from "../../../services/site/model/Release.ts"
import { type OpenRelease, Releases } from "../../../services/site/releases/Releases.ts"
import { Forbidden } from "../../../services/platform/Refusals.ts"
import * as Effect from "effect/Effect"
import * as Clock from "effect/Clock"
import { Documents } from "../../../services/site/Documents.ts"
import { type Authorship, Commits, Outdated } from "../../../services/site/Commits.ts"
import { actingOn, type Actor, CurrentActor, Permission, permit } from "../../../services/site/Access.ts"

/** What the actor needs to make these changes, beside `publish`. Fails if they lack any. */
export const permitAll = Effect.fnUntraced(function* (
  owners: ReadonlyArray<string>,
  types: ReadonlyArray<PendingType>,
) {
  const actor = yield* CurrentActor
  const needs = new Set<Permission>(types.map((type) => pendingTypes[type]))
  for (const permission of needs) yield* permit(actor, permission)
  const others = new Set(owners.filter((owner) => owner !== actor.id))
  for (const owner of others) yield* actingOn(owner)
  if (others.size > 0 && actor.permissions.includes("others")) needs.add("others")
  return [...needs]
})

const permitRelease = ({ release, documents, changes }: OpenRelease) =>
  permitAll(
    [release.state.owner, ...documents.map(({ document }) => document.state.owner)],
    changes.map(({ pending }) => pending.state.type),
  )

/** Each costs a read for someone who may not hide a redirect or a listing. */
const maxDocumentsWithoutOrganize = 200

export const requireNothingHiddenBy = Effect.fnUntraced(function* (
  actor: Pick<Actor, "permissions">,
  { documents }: OpenRelease,
  now: number,
) {
  if (actor.permissions.includes("organize")) return
  if (documents.length > maxDocumentsWithoutOrganize) {
    return yield* new Forbidden({
      message: `A release of more than ${maxDocumentsWithoutOrganize} documents needs an editor.`,
    })
  }
  const publishing = documents.flatMap(({ pin: { edition }, ...pinned }) => (edition ? { ...pinned, edition } : []))
  yield* requireMayGoLive(actor, publishing, now)
})

/** The plan, if nothing stands in its way. */
export const readyPlan = Effect.fnUntraced(function* (open: OpenRelease, now: number) {
  if (open.size === 0) return yield* new ReleaseRefused({ message: "The release is empty.", problems: [] })
  const { problems, ...plan } = yield* planRelease(open, now)
  if (problems.length === 0) return plan
  return yield* new ReleaseRefused({
    message: summaryOfProblems(problems),
    problems: problems.slice(0, maxProblems),
  })
})

/** The one commit. The writes alongside go in its batch. */
export const commitRelease = Effect.fnUntraced(function* (
  open: OpenRelease,
  { changes, assumes, outcomes }: Omit<Plan, "problems">,
  authorship: Omit<Authorship, "action"> & { readonly runId: string },
  ...alongside: ReadonlyArray<Write>
) {
  const { undone: _, ...state } = open.release.state
  const published = { at: yield* Clock.currentTimeMillis, by: authorship.actor, runId: authorship.runId }
  const release = changed(open.release, { ...state, schedule: null, published })
  yield* (yield* Commits).commit(
    { ...authorship, action: "release", changes: [...changes, release], assumes },
    (yield* Releases).requireUnchanged(open),
    (yield* Documents).requireFreeLivePaths(changes),
    ...alongside,
    yield* documentEvents(published.runId, release.id, outcomes),
    yield* releaseEvent("release.published", published.runId, open.release),
  )
})

/** A repeat of the request gives the run that made it live. */
export const publishRelease = Effect.fn("publishRelease")(function* (releaseId: string, seen?: number) {
  const open = yield* openRelease(releaseId)
  if (open.release.state.published) return { runId: open.release.state.published.runId }
  yield* requireRevision(open, seen)
  yield* permitRelease(open)
  const now = yield* Clock.currentTimeMillis
  yield* requireNothingHiddenBy(yield* CurrentActor, open, now)
  const plan = yield* readyPlan(open, now)
  const origin = yield* requester
  const run = yield* (yield* Runs).prepare(PublishDocument, { releaseId }, { ...origin, subject: releaseId })
  yield* commitRelease(open, plan, { ...origin, runId: run.id }, run.write).pipe(
    // The retry names the document whose address was taken meanwhile.
    Effect.catchTag("PathTaken", ({ path }) => new Outdated({ entity: `address ${path}` })),
  )
  yield* run.start
  return { runId: run.id }
}, retryOnConflict)

/** Refused if it could not go live now. A time that has passed means now. */
export const scheduleRelease = Effect.fn("scheduleRelease")(function* (releaseId: string, at: number, seen?: number) {
  const open = yield* Effect.tap(openRelease(releaseId), requireChangeable)
  yield* requireRevision(open, seen)
  const actor = yield* CurrentActor
  const needs = yield* permitRelease(open)
  const then = Math.max(at, yield* Clock.currentTimeMillis)
  yield* requireNothingHiddenBy(actor, open, then)
  yield* readyPlan(open, then)
  const schedule = { ...scheduleBy(actor, at), needs, size: open.size }
  const changes = [changed(open.release, { ...open.release.state, schedule })]
  const unchanged = (yield* Releases).requireUnchanged(open)
  const event = yield* releaseEvent("release.scheduled", yield* newId("event"), open.release, {
    scheduledAt: formatInstant(at),
  })
  const run = yield* commitWithRun(
    { action: "schedule", changes },
    ScheduledPublish,
    { releaseId, at },
    unchanged,
    event,
  )
  yield* wakePluginsSoon
  return run
}, retryOnConflict)

export const unscheduleRelease = Effect.fn("unscheduleRelease")(function* (releaseId: string) {
  const { release } = yield* Effect.tap(releaseHead(releaseId), requireChangeable)
  if (release.state.schedule === null) return
  yield* commitAsActor({ action: "unschedule", changes: [changed(release, { ...release.state, schedule: null })] })
}, retryOnConflict)

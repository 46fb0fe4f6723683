/**
 * Takes back what a release made live, in one commit, and opens the release again. Unlike a rewind it goes by live
 * editions alone, so drafts that were written since stay. Files that the old pages show come out of the trash.
 */
import { documentEvents, releaseEvent } from "./events.ts"
import { versionsLookedAt } from "../documents/openDrafts.ts"
import { maxProblems, problemWith, ReleaseProblem } from "../../../services/site/releases/Problems.ts"
import { permitAll } from "./publish.ts"
import { openRelease } from "./open.ts"
import { mapContents, withReplaced } from "../documents/editions.ts"
import { convertedValues, otherIds } from "../../../lib/site/values/ConversionsOverTime.ts"
import { commitAsActor, requester, retryOnConflict } from "../commit.ts"
import { changed } from "../../../services/site/model/Entity.ts"
import { UnpublishDocument } from "../../../services/site/publish/Workflows.ts"
import * as Struct from "effect/Struct"
import { Runs } from "../../../services/platform/Runs.ts"
import * as Result from "effect/Result"
import { type Released, Releases } from "../../../services/site/releases/Releases.ts"
import { Outdated } from "../../../services/site/Commits.ts"
import { type Outcome, checkReferences, takenAddresses } from "./plan.ts"
import * as Equal from "effect/Equal"
import { Documents } from "../../../services/site/Documents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import {
  Document,
  editionsOf,
  pinIn,
  sameEdition,
  sharingPictureOf,
  withoutPin,
  withPins,
} from "../../../services/site/model/Document.ts"
import { type Content, makeContent } from "../../../services/site/model/Content.ts"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { asOutdated } from "../documents/language.ts"
import { checkFormerLanguages } from "./formerLanguages.ts"
import { Collection } from "../../../services/site/model/Collection.ts"
import * as Clock from "effect/Clock"

export const isDocument = (released: Released): released is Released<"document"> => released.type === "document"

/** A migration, or the deletion of a term, rewrites a live edition without anyone publishing. */
const canGoBack = (released: Released): boolean => {
  if (released.pruned) return false
  if (!isDocument(released)) return Equal.equals(released.current, released.after)
  const { current, after, republished } = released
  if (current === null || current.trashed !== after?.trashed) return false
  if (current.live === null || after.live === null) return current.live === after.live
  return sameEdition(current.live, after.live) || !republished
}

export const changedSince = (released: ReadonlyArray<Released>): ReadonlyArray<ReleaseProblem> =>
  released
    .filter((one) => !canGoBack(one))
    .map((one) =>
      problemWith(
        one,
        "changed-since",
        `${one.pruned ? "Prune has removed what it was before" : "It has been changed since"} the release, so an undo leaves it as it is.`,
      ),
    )

/** The document with the live edition that it had before the release, and with the release's pin again. */
const outcomeOf = (released: Released<"document">, release: string): Outcome => {
  const [before, after, current] = [released.before!, released.after!, released.current!]
  const pins = [...(withoutPin(current, release).pins ?? []), pinIn(before, release)!]
  // The release gave an untouched draft its date and address, and ended its review.
  const isUntouched = sameEdition(current.draft, after.draft) && current.review === after.review
  const state: Document = {
    ...withPins(current, pins),
    ...(isUntouched && { draft: before.draft, ...Struct.pick(before, ["review"]) }),
    ...(current.takedownAt === undefined && Struct.pick(before, ["takedownAt"])),
    live: before.live,
    publishedPath: before.publishedPath,
  }
  const { type, id, version, label } = released
  return { part: { type, id, label }, formerPath: current.live?.path, change: { type, id, version, state } }
}

/** More converted values than this do not fit in one commit. */
const maxConvertedBytes = 20_000_000

/** Converts the editions that come back from the other side of a migration. */
const converting = Effect.fnUntraced(function* (outcomes: ReadonlyArray<Outcome>, commit: number) {
  const entities = yield* Entities
  const collections = yield* entities.getMany("collection", [
    ...new Set(outcomes.map(({ change }) => change.state.collection)),
  ])
  const revisions = new Map<string, ReadonlyArray<Collection>>()
  for (const { id, version, state } of collections.values()) {
    const history = version > commit ? yield* entities.history("collection", id, { limit: versionsLookedAt }) : []
    const states = history.flatMap((revision) => revision.state ?? [])
    if (states.length > 0 && state.fields.some((field) => otherIds(field, states).length > 0)) revisions.set(id, states)
  }
  const editions = outcomes
    .filter(({ change }) => revisions.has(change.state.collection))
    .flatMap((outcome) =>
      [...new Set(editionsOf(outcome.change.state).map(({ content }) => content))].map((id) => ({ ...outcome, id })),
    )
  const replacements = new Map<string, Content>()
  let bytes = 0
  const problems = yield* mapContents(
    editions,
    ({ id }) => id,
    Effect.fnUntraced(function* ({ part, change }, content) {
      const collection = collections.get(change.state.collection)!
      const values = convertedValues(collection.state, content.values, revisions.get(collection.id)!)
      if (Result.isFailure(values)) return [problemWith(part, "changed-since", values.failure)]
      if (values.success === undefined) return []
      if ((bytes += JSON.stringify(values.success).length) > maxConvertedBytes) {
        return yield* new Conflict({
          message: "Too much has been migrated since the release. Undo that migration first.",
        })
      }
      const picture = sharingPictureOf(change.state, content.id)
      replacements.set(content.id, yield* makeContent(change.id, collection, values.success, picture))
      return []
    }),
  )
  return { replacements, problems: problems.flat(), assumes: [...collections.values()] }
})

/** A document that is left out keeps its address, which may in turn be in the way of another. */
const withFreeAddresses = Effect.fnUntraced(function* (wanted: ReadonlyArray<Outcome>) {
  const problems: Array<ReleaseProblem> = []
  for (let outcomes = wanted; ;) {
    const taken = yield* takenAddresses(outcomes)
    if (taken.length === 0) return { outcomes, problems }
    problems.push(...taken)
    outcomes = outcomes.filter(({ change }) => !taken.some(({ id }) => id === change.id))
  }
})

const planUndo = Effect.fnUntraced(function* (release: string, released: ReadonlyArray<Released>) {
  const unchanged = released.filter(canGoBack)
  const documents = unchanged.filter(isDocument)
  const wanted = documents.map((one) => outcomeOf(one, release))
  const { replacements, assumes, ...converted } = yield* converting(wanted, released[0]?.commit ?? 0)
  const languages = yield* checkFormerLanguages(documents)
  const problems = [...converted.problems, ...languages.problems]
  const free = yield* withFreeAddresses(wanted.filter(({ change }) => !problems.some(({ id }) => id === change.id)))
  const undone = new Set(free.outcomes.map(({ change }) => change.id))
  // A document that stays where the release moved it keeps the redirect from where it was.
  const moved = new Set(
    released.filter(isDocument).flatMap(({ id, before }) => (undone.has(id) ? [] : `${before?.publishedPath} ${id}`)),
  )
  const isNeeded = ({ id, after }: Released): boolean =>
    after !== null && "document" in after && moved.has(`${id} ${after.document}`)
  const others = unchanged.filter((one) => !isDocument(one) && !isNeeded(one))
  const references = yield* checkReferences(others.map((one) => ({ ...one, state: one.before })))
  const files = yield* (yield* Releases).trashedFilesIn(
    free.outcomes.flatMap(({ change }) => change.state.live?.content ?? []),
  )
  return {
    outcomes: free.outcomes,
    changes: [
      ...free.outcomes.map(({ change }) => changed(change, withReplaced(change.state, replacements))),
      ...others
        .filter((one) => !references.problems.some(({ id }) => id === one.id))
        .map((one) => changed(one, one.before)),
      ...files.map((file) => changed(file, { ...file.state, deletedAt: null })),
    ],
    contents: [...replacements.values()].filter(({ documentId }) => undone.has(documentId)),
    assumes: [...assumes, ...languages.assumes, ...references.assumes],
    guards: languages.guards,
    kept: [...changedSince(released), ...problems, ...free.problems, ...references.problems],
  }
})

/** A repeat of the request gives the run that undid it. */
export const undoRelease = Effect.fn("undoRelease")(function* (releaseId: string) {
  const { release, changes: pending } = yield* openRelease(releaseId)
  const { published, undone, name, owner } = release.state
  if (published === null) {
    return undone ? { runId: undone.runId } : yield* new Conflict({ message: `"${name}" is not live.` })
  }
  const released = yield* (yield* Releases).releasedBy(published.runId)
  yield* permitAll(
    [owner, ...released.filter(isDocument).flatMap(({ current }) => current?.owner ?? [])],
    pending.map((change) => change.pending.state.type),
  )
  const { kept, changes, outcomes, guards, ...plan } = yield* planUndo(releaseId, released)
  const report = { undone: changes.length, kept: { count: kept.length, items: kept.slice(0, maxProblems) } }
  const origin = yield* requester
  const run = yield* (yield* Runs).prepare(UnpublishDocument, { releaseId, report }, { ...origin, subject: releaseId })
  const act = { at: yield* Clock.currentTimeMillis, by: origin.actor, runId: run.id }
  const reopened = changed(release, { ...release.state, published: null, undone: act })
  yield* commitAsActor(
    { ...plan, action: "undo release", runId: run.id, changes: [...changes, reopened] },
    (yield* Documents).requireFreeLivePaths(changes),
    guards,
    run.write,
    yield* documentEvents(run.id, releaseId, outcomes),
    yield* releaseEvent("release.undone", run.id, release),
  ).pipe(
    Effect.catchTag("PathTaken", ({ path }) => new Outdated({ entity: `address ${path}` })),
    Effect.mapError(asOutdated),
  )
  yield* run.start
  return { runId: run.id }
}, retryOnConflict)

/** Putting documents in a release, and taking them out. */
import * as Arr from "effect/Array"
import { requireMayGoLive } from "../documents/goLive.ts"
import { requireDraftSeen } from "../documents/save.ts"
import { requireDocumentAllowed } from "../people/tokenLimits.ts"
import { releaseHead, releasesHolding, requireChangeable, requireRoomFor, resized, tooLarge } from "./open.ts"
import { pinIn, withoutPin, withPins } from "../../../services/site/model/Document.ts"
import { ownOrigins } from "../public/origins.ts"
import { mapContents } from "../documents/editions.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { parseAddress } from "../../../lib/site/public/Address.ts"
import { isReserved } from "../../../lib/site/Paths.ts"
import { firstMissing } from "../../../lib/site/values/FieldValues.ts"
import { linksInFields, localLink } from "../../../lib/site/values/Links.ts"
import { commitAsActor, existing, retryOnConflict } from "../commit.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import * as Struct from "effect/Struct"
import { type ReleaseHead, Releases } from "../../../services/site/releases/Releases.ts"
import * as Equal from "effect/Equal"
import { Entities } from "../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import { actingOn, CurrentActor, isCurrentActor } from "../../../services/site/Access.ts"
import { Conflict, missing, NotFound } from "../../../services/platform/Refusals.ts"
import { Collection } from "../../../services/site/model/Collection.ts"
import * as Clock from "effect/Clock"
import { type Change, changed, type Entity } from "../../../services/site/model/Entity.ts"

export interface Wanted {
  readonly id: string
  readonly action: "publish" | "unpublish"
  /** The version that the person saw. */
  readonly version?: number
}

/** They are stored in each version of the document while it is pinned, so later ones go unchecked. About 100 fit. */
const maxLinkCharacters = 4_000

/** The paths on this site that the values link to, from the page at `from`. */
const linksIn = (
  collection: Collection,
  values: Values,
  from: string,
  origins: ReadonlyArray<string>,
): ReadonlyArray<string> => {
  const paths = linksInFields(collection, values).flatMap(([link]) => pathLinkedBy(link, from, origins) ?? [])
  let length = 0
  return Arr.takeWhile([...new Set(paths)], (path) => (length += path.length) <= maxLinkCharacters)
}

export const pathLinkedBy = (link: string, from: string, origins: ReadonlyArray<string>): string | undefined => {
  const local = localLink(link, from, origins)
  const path = local && parseAddress(local)?.path
  return path && !isReserved(path) ? path : undefined
}

/** What later checks need to know of each draft's values, by document. */
const inspectDrafts = Effect.fnUntraced(function* (documents: ReadonlyArray<Entity<"document">>) {
  const ids = [...new Set(documents.map(({ state }) => state.collection))]
  const [collections, origins] = yield* Effect.all([(yield* Entities).getMany("collection", ids), ownOrigins], {
    concurrency: "unbounded",
  })
  const found = yield* mapContents(
    documents,
    ({ state }) => state.draft.content,
    ({ id, state }, { values }) => {
      const collection = collections.get(state.collection)!
      const isComplete = firstMissing(collection.state, values) === undefined
      const links = linksIn(collection.state, values, state.draft.path, origins)
      return Effect.succeed([id, { collection, links, ...(isComplete && { completeIn: collection.version }) }] as const)
    },
  )
  return new Map(found)
})

const documentsToChange = Effect.fnUntraced(function* (wanted: ReadonlyArray<Wanted>) {
  const ids = wanted.map(({ id }) => id)
  const found = yield* (yield* Entities).getMany("document", ids)
  yield* requireDocumentAllowed(...ids)
  for (const owner of new Set(found.values().map(({ state }) => state.owner))) yield* actingOn(owner)
  return yield* Effect.forEach(
    new Map(wanted.map((one) => [one.id, one])).values(),
    Effect.fnUntraced(function* ({ id, action, version }) {
      const document = found.get(id) ?? (yield* missing("document", id))
      if (document.state.trashed)
        return yield* new Conflict({ message: "The document is in the trash. Recover it first." })
      yield* requireDraftSeen(document, version)
      return { ...document, edition: action === "publish" ? document.state.draft : null }
    }),
  )
})

/** Commits a change to the pins of a release. Only a scheduled release is written too, so that others can add at once. */
const commitPins = Effect.fnUntraced(function* (
  head: ReleaseHead,
  action: string,
  changes: ReadonlyArray<Change>,
  added: number,
) {
  const { release } = head
  if (added > 0 && head.size + added > limits.changesPerRelease) return yield* tooLarge()
  yield* commitAsActor(
    { action, changes: release.state.schedule ? [...changes, resized(head, added)] : changes, assumes: [release] },
    added > 0 ? (yield* Releases).requireAtMost(release.id, limits.changesPerRelease - added) : [],
  )
})

/** Each is pinned to its draft as it is now, in place of whatever the release held of it. */
export const addDocuments = Effect.fn("addDocuments")(function* (id: string, wanted: ReadonlyArray<Wanted>) {
  const [head, documents] = yield* Effect.all([releaseHead(id), documentsToChange(wanted)], {
    concurrency: "unbounded",
  })
  yield* requireChangeable(head)
  const [others, inspected] = yield* Effect.all(
    [
      releasesHolding(...documents.map(({ state }) => state)),
      inspectDrafts(documents.filter(({ edition }) => edition)),
    ],
    { concurrency: "unbounded" },
  )
  const [actor, at] = [yield* CurrentActor, yield* Clock.currentTimeMillis]
  const changes: Array<Change> = []
  const publishing = []
  for (const { edition, ...document } of documents) {
    yield* requireRoomFor(head, document.state.collection)
    const held = pinIn(document.state, id)
    if (held && !held.overtaken && Equal.equals(held.edition, edition)) continue
    const kept = document.state.pins?.filter(({ release }) => release !== id && others.has(release)) ?? []
    if (kept.length >= limits.releasesPerDocument) {
      return yield* new Conflict({ message: `A document can wait in at most ${limits.releasesPerDocument} releases.` })
    }
    const { collection, ...checks } = inspected.get(document.id) ?? { collection: undefined, links: [] }
    if (collection) publishing.push({ document, collection })
    const pin = { release: id, edition, version: document.version, at, ...checks }
    changes.push(changed(document, withPins(document.state, [...kept, pin])))
  }
  if (head.release.state.schedule) yield* requireMayGoLive(actor, publishing, at)
  const added = documents.filter(({ state }) => pinIn(state, id) === undefined).length
  if (changes.length > 0) yield* commitPins(head, "add to release", changes, added)
}, retryOnConflict)

const pinnedToChange = Effect.fnUntraced(function* (id: string, documentId: string) {
  yield* requireDocumentAllowed(documentId)
  const [head, document] = [yield* releaseHead(id), yield* existing("document", documentId)]
  yield* requireChangeable(head)
  const pin = pinIn(document.state, id)
  return pin ? { head, document, pin } : yield* new NotFound({ message: "The document is not in the release." })
})

/** For the owner of either, or an editor. */
export const takeOutDocument = Effect.fn("takeOutDocument")(function* (id: string, documentId: string) {
  const { head, document } = yield* pinnedToChange(id, documentId)
  if (!(yield* isCurrentActor(head.release.state.owner))) yield* actingOn(document.state.owner)
  yield* commitPins(head, "remove from release", [changed(document, withoutPin(document.state, id))], -1)
}, retryOnConflict)

/** The pinned edition is to go live, though something newer has. That is for someone who may publish the document to say. */
export const keepDocument = Effect.fn("keepDocument")(function* (id: string, documentId: string) {
  const { head, document, pin } = yield* pinnedToChange(id, documentId)
  yield* actingOn(document.state.owner)
  const pins = [...(withoutPin(document.state, id).pins ?? []), Struct.omit(pin, ["overtaken"])]
  yield* commitPins(head, "add to release", [changed(document, withPins(document.state, pins))], 0)
}, retryOnConflict)

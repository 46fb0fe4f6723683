/** One part's documents and their redirects, in one commit and a fixed number of round trips. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import * as Result from "effect/Result"
import { sha256 } from "../../../../../lib/site/backup/Hashes.ts"
import { isClosedToDocuments } from "../../../../../lib/site/Paths.ts"
import type { Entry } from "../../../../../lib/site/sources/Items.ts"
import {
  type Address,
  awaitingApproval,
  documentId,
  lossesOf,
  spareAddress,
  stateOf,
  wantedAddress,
} from "../../../../../lib/site/sources/Placement.ts"
import { aliasId } from "../../../../../lib/site/sources/Structure.ts"
import { type EditionValues, valuesOf } from "../../../../../lib/site/sources/Values.ts"
import { firstMissing } from "../../../../../lib/site/values/FieldValues.ts"
import { CurrentRun } from "../../../../../services/platform/Steps.ts"
import { Contents } from "../../../../../services/site/Contents.ts"
import { Documents } from "../../../../../services/site/Documents.ts"
import { Entities } from "../../../../../services/site/Entities.ts"
import {
  type Existing,
  importAction,
  type ImportedDocument,
  type ImportParams,
  Imports,
  type Skip,
} from "../../../../../services/site/Imports.ts"
import { type Content, makeContent } from "../../../../../services/site/model/Content.ts"
import {
  type Document,
  type Language,
  sameEdition,
  sharingPictureOf,
  statusOf,
} from "../../../../../services/site/model/Document.ts"
import type { Change, Entity, EntityRef } from "../../../../../services/site/model/Entity.ts"
import { pathIn } from "../../../../../services/site/model/Locale.ts"
import { ScheduledRuns } from "../../../../../services/site/publish/ScheduledRuns.ts"
import { zoneOfAddresses } from "../../../documents/address.ts"
import { commitAsRun } from "../../commitAsRun.ts"
import { placeLanguages } from "./placeLanguages.ts"

interface Candidate {
  readonly id: string
  readonly entry: Entry
  readonly collection: Entity<"collection">
  readonly values: Record<"shown" | "draft", EditionValues>
  readonly wanted: Address
  readonly language: Language
  /** What its values and its language were checked against. */
  readonly assumes: ReadonlyArray<EntityRef>
  readonly before: Existing<"document"> | undefined
  note(reason: string, option?: Skip["option"]): void
}

interface Decision {
  readonly candidate: Candidate
  readonly state: Document
  readonly contents: ReadonlyArray<Content>
  readonly outcome: ImportedDocument["outcome"]
}

/** The first of these that the site has takes the entry. */
const collectionsFor = ({ collection, fallbackCollection = "posts" }: Entry): Array<string> =>
  fallbackCollection === null ? [collection] : [collection, fallbackCollection]

const candidatesOf = Effect.fnUntraced(function* (
  entries: ReadonlyArray<Entry>,
  skipped: Array<Skip>,
  overwrite: boolean,
  now: number,
) {
  const imports = yield* Imports
  const ids = entries.map(documentId)
  const [collections, existing, removed, media, languages] = yield* Effect.all(
    [
      (yield* Entities).getMany("collection", [...new Set(entries.flatMap(collectionsFor))]),
      imports.existing("document", ids),
      imports.removed(overwrite ? [] : ids),
      imports.mediaFrom([...new Set(entries.flatMap(({ files }) => Object.values(files)))]),
      placeLanguages(entries),
    ],
    { concurrency: 5 },
  )
  const timeZone = yield* zoneOfAddresses(...collections.values())
  const copied = new Map(media.entries().filter(([, { state }]) => state.deletedAt === null))
  return entries.flatMap((given): Candidate | [] => {
    const note: Candidate["note"] = (reason, option) =>
      void skipped.push({ source: given.source, reason, ...(option && { option }) })
    const id = documentId(given)
    if (removed.has(id)) {
      note("It has been removed or erased here, so it was left out.", "overwrite")
      return []
    }
    const collection = collectionsFor(given).flatMap((name) => collections.get(name) ?? [])[0]
    if (collection?.id !== given.collection) {
      const outcome = collection ? `put in ${collection.id}` : "left out"
      note(`The site has no collection "${given.collection}", so it was ${outcome}.`, "create")
    }
    if (collection === undefined) return []
    const entry = { ...given, collection: collection.id }
    const values = valuesOf(entry, collection.state, copied, note)
    if (Result.isFailure(values)) return (note(`It was left out. ${values.failure}`), [])
    for (const loss of lossesOf(entry)) note(loss)
    const language = languages.place(entry, note)
    const urlPattern = pathIn(language.locale, collection.state.urlPattern)
    const wanted = wantedAddress(
      entry,
      { ...collection.state, urlPattern },
      now,
      timeZone,
      existing.get(id)?.state.draft.path,
    )
    const assumes = [collection, ...languages.assumes]
    return { id, entry, collection, values: values.success, wanted, language, assumes, before: existing.get(id), note }
  })
})

const contentsReadBytes = 4_000_000

/** The ids of stored contents that already hold these values. A document whose text is the same keeps its content. */
const sameContents = Effect.fnUntraced(function* (candidates: ReadonlyArray<Candidate>) {
  const contents = yield* Contents
  const same = new Map<EditionValues, string>()
  let rest = candidates.flatMap(({ before, values }) =>
    before === undefined
      ? []
      : [...new Set([before.state.live?.content ?? [], before.state.draft.content].flat())].map((id) => ({
          id,
          values,
          picture: sharingPictureOf(before.state, id),
        })),
  )
  while (rest.length > 0) {
    const ids = rest.map(({ id }) => id)
    const read = yield* contents.getSome(ids, contentsReadBytes)
    for (const [index, { id, values, picture }] of rest.slice(0, read.length).entries()) {
      for (const one of [values.shown, values.draft])
        if (one.seo?.image === picture && Equal.equals(read[index]?.values, one.values)) same.set(one, id)
    }
    rest = rest.slice(read.length)
  }
  return same
})

/** Editions that have the same values and sharing picture share a content. */
const contentsOf = Effect.fnUntraced(function* (
  { id, collection, values: { shown, draft } }: Candidate,
  same: ReadonlyMap<EditionValues, string>,
) {
  const isShared = shown.values === draft.values && shown.seo?.image === draft.seo?.image
  const made = new Map<EditionValues, Content>()
  for (const one of isShared ? [shown] : [shown, draft]) {
    if (!same.has(one)) made.set(one, yield* makeContent(id, collection, one.values, one.seo?.image))
  }
  const edition = ({ seo }: EditionValues, stored: EditionValues) => ({
    content: same.get(stored) ?? made.get(stored)?.id ?? "",
    ...(seo && { seo }),
  })
  const contents = { shown: edition(shown, shown), draft: edition(draft, isShared ? shown : draft) }
  return { contents, made: [...made.values()] }
})

const isSame = (a: Document, b: Document): boolean =>
  a.collection === b.collection &&
  a.importHold === b.importHold &&
  a.trashed === b.trashed &&
  a.schedule?.at === b.schedule?.at &&
  sameEdition(a.draft, b.draft) &&
  (a.live && b.live ? sameEdition(a.live, b.live) : a.live === b.live)

const isWritten = (outcome: Decision["outcome"]): boolean => outcome === "created" || outcome === "updated"

const outcomeOf = (candidate: Candidate, state: Document, overwrite: boolean): Decision["outcome"] => {
  const { before, entry } = candidate
  if (before === undefined) return "created"
  const isForeign = entry.origin !== undefined && entry.origin !== before.state.origin
  // Overwriting also records the new origin, which is how a folder that has moved keeps its documents.
  if (isSame(before.state, state)) return overwrite && isForeign ? "updated" : "unchanged"
  const isChangedHere = before.action !== importAction
  if (overwrite || !(isChangedHere || isForeign)) return "updated"
  candidate.note(
    isChangedHere
      ? "It has been changed here, so it was kept as it is."
      : "The document at its address came from another folder, and was kept.",
    "overwrite",
  )
  return "kept"
}

/** A collection that came with this import is left out: its documents were approved on the site that they are from. */
const collectionsUnderReview = Effect.fnUntraced(function* (candidates: ReadonlyArray<Candidate>) {
  const ids = [...new Set(candidates.flatMap(({ collection: { id, state } }) => (state.requiresApproval ? id : [])))]
  if (ids.length === 0) return new Set<string>()
  const [{ id: runId }, existing] = [yield* CurrentRun, yield* (yield* Imports).existing("collection", ids)]
  return new Set(ids.filter((id) => existing.get(id)?.runId !== runId))
})

const decideAll = Effect.fnUntraced(function* (candidates: ReadonlyArray<Candidate>, overwrite: boolean, now: number) {
  const run = yield* CurrentRun
  const [same, held, reviewed] = yield* Effect.all(
    [
      sameContents(candidates),
      (yield* Documents).holdersOf(candidates.map(({ wanted }) => wanted.path)),
      collectionsUnderReview(candidates),
    ],
    { concurrency: 3 },
  )
  const holders = new Map(held.map(({ path, id }) => [path, id]))
  const decisions: Array<Decision> = []
  for (const candidate of candidates) {
    const { id, entry, collection, values, wanted, before } = candidate
    const isOwn = before?.state.draft.path === wanted.path && !before.state.trashed
    const isFree = !isClosedToDocuments(wanted.path) && (isOwn || (holders.get(wanted.path) ?? id) === id)
    const address = isFree ? wanted : spareAddress(wanted, id)
    if (!isFree) candidate.note(`Its address, ${wanted.path}, is taken, so it is at ${address.path}.`)
    holders.set(address.path, id)
    const missing = firstMissing(collection.state, values.shown.values)
    if (missing && entry.isPublic) candidate.note(`It has no ${missing.name}, which is required, so it is a draft.`)

    const { contents, made } = yield* contentsOf(candidate, same)
    const placed = stateOf({
      entry,
      address,
      language: candidate.language,
      contents,
      isComplete: !missing,
      before: before?.state,
      owner: run.actor,
      now,
    })
    const waiting = reviewed.has(collection.id) ? awaitingApproval(placed, before?.state) : undefined
    const state = waiting ?? placed
    const outcome = outcomeOf(candidate, state, overwrite)
    if (waiting && isWritten(outcome)) candidate.note("Its collection requires approval, so it waits for review.")
    if (state.schedule?.held && isWritten(outcome))
      candidate.note("Its schedule is overdue and may have been cancelled, so it is held until someone publishes it.")
    decisions.push(
      isWritten(outcome) || before === undefined
        ? { candidate, state, contents: made, outcome }
        : { candidate, state: before.state, contents: [], outcome },
    )
  }
  return decisions
})

/** From each old address, and from where a document was before this import moved it. */
const redirectsOf = Effect.fnUntraced(function* (written: ReadonlyArray<Decision>) {
  const wanted = written.flatMap(({ candidate, state }) => {
    const movedFrom = candidate.before?.state.publishedPath ?? state.draft.path
    const aliases = candidate.entry.aliases.flatMap((alias) => aliasId(alias) ?? [])
    const froms = [...new Set([movedFrom, ...aliases])].filter((from) => from !== state.draft.path)
    return froms.map((from) => ({ from, candidate, isMove: from === movedFrom }))
  })
  const ids = wanted.map(({ from }) => from)
  const existing = yield* (yield* Entities).getMany("redirect", ids)
  const changes = new Map<string, Change<"redirect">>()
  for (const { from, candidate, isMove } of wanted) {
    const state = { document: candidate.id }
    const taken = changes.get(from) ?? existing.get(from)
    if (taken === undefined || isMove)
      changes.set(from, { type: "redirect", id: from, version: taken?.version ?? 0, state })
    else if (!Equal.equals(taken.state, state)) candidate.note(`Its old address, ${from}, already leads elsewhere.`)
  }
  return [...changes.values()]
})

export const writeEntries = Effect.fn("writeEntries")(function* (
  entries: ReadonlyArray<Entry>,
  { overwrite }: ImportParams,
) {
  const run = yield* CurrentRun
  const now = yield* Clock.currentTimeMillis
  const skipped: Array<Skip> = []
  const decisions = yield* decideAll(yield* candidatesOf(entries, skipped, overwrite, now), overwrite, now)
  const written = decisions.filter(({ outcome }) => isWritten(outcome))
  const schedules = written.flatMap(({ candidate, state }) =>
    state.schedule?.held === false ? { documentId: candidate.id, at: state.schedule.at } : [],
  )
  const scheduledRuns = yield* (yield* ScheduledRuns).prepare(schedules, run)
  const documents = written.map(({ candidate: { id, before }, state }): Change => ({
    type: "document",
    id,
    version: before?.version ?? 0,
    state,
  }))
  const version = yield* commitAsRun(
    {
      action: importAction,
      changes: [...documents, ...(yield* redirectsOf(written))],
      contents: written.flatMap(({ contents }) => contents),
      assumes: [...new Set(written.flatMap(({ candidate }) => candidate.assumes))],
    },
    scheduledRuns.write,
  )
  yield* scheduledRuns.start
  const listed = decisions.map(({ candidate: { id, entry, before }, state, outcome }): ImportedDocument => ({
    id,
    url: (state.live ?? state.draft).path,
    title: entry.title,
    status: statusOf(state),
    // An earlier attempt at this part wrote it, and its reply was lost.
    outcome: outcome === "unchanged" && before?.runId === run.id ? "created" : outcome,
    ...(entry.held !== undefined &&
      outcome !== "kept" && {
        held: {
          group: sha256(entry.held).slice(0, 10),
          reason: entry.held,
          version: (outcome === "unchanged" ? before?.version : version) ?? 0,
        },
      }),
  }))
  return { documents: listed, skipped }
})

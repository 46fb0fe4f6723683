import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { pictures } from "../../../../../examples/site/pictures.ts"
import * as Example from "../../../../../examples/site/site.ts"
import { dayMs, hourMs } from "../../../../lib/platform/Durations.ts"
import { fieldTypes } from "../../../../lib/site/fields/FieldTypes.ts"
import { fillPattern } from "../../../../lib/site/Paths.ts"
import { checkValue } from "../../../../lib/site/values/FieldValues.ts"
import type { Write } from "../../../../services/platform/Batch.ts"
import { formatInstant } from "../../../../services/platform/Instant.ts"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import type { Commit } from "../../../../services/site/Commits.ts"
import { Documents } from "../../../../services/site/Documents.ts"
import { Entities } from "../../../../services/site/Entities.ts"
import { type ExampleDocument, exampleId } from "../../../../services/site/ExampleSite.ts"
import type { Collection } from "../../../../services/site/model/Collection.ts"
import { makeContent, type Values } from "../../../../services/site/model/Content.ts"
import { type Document, published } from "../../../../services/site/model/Document.ts"
import { type Change, created, type Entity, type EntityType } from "../../../../services/site/model/Entity.ts"
import { termId, TermKind } from "../../../../services/site/model/Term.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"
import { storeMedia } from "../../media/store.ts"
import { commitAsRun } from "../commitAsRun.ts"

const atFourPm = (now: number, days: number): number => now - (now % dayMs) + days * dayMs + 16 * hourMs

const absent = Effect.fnUntraced(function* <T extends { readonly id: string }>(type: EntityType, wanted: Array<T>) {
  const ids = wanted.map(({ id }) => id)
  const present = yield* (yield* Entities).getMany(type, ids)
  return wanted.filter(({ id }) => !present.has(id))
})

/** A commit that loses a race fails the step, whose next attempt looks again. Gives the number of changes. */
const commit = (work: Pick<Commit, "changes" | "contents" | "assumes">, ...alongside: ReadonlyArray<Write>) =>
  Effect.as(commitAsRun({ ...work, action: "seed" }, ...alongside), work.changes.length)

export const defineCollections = Effect.gen(function* () {
  const wanted = Object.entries(Example.collections).map(([id, state]) => created("collection", id, state))
  return yield* commit({ changes: yield* absent("collection", wanted) })
})

export const storePictures = Effect.gen(function* () {
  const { actor: owner } = yield* CurrentRun
  const wanted = pictures.map((picture) => ({ ...picture, id: exampleId("media", picture.name) }))
  const changes = yield* Effect.forEach(
    yield* absent("media", wanted),
    ({ id, name, alt, svg }) =>
      storeMedia({ id, name: `${name}.svg`, alt, owner, body: new TextEncoder().encode(svg) }).pipe(
        // The pictures come with Pawl.
        Effect.catchTag(["BadRequest", "TooLarge"], Effect.die),
      ),
    { concurrency: 4 },
  )
  return yield* commit({ changes })
})

interface NewDocument extends ExampleDocument {
  readonly id: string
  readonly path: string
  readonly date: number | null
  readonly home: Entity<"collection">
}

/** The example's documents that are missing, have a collection to go into, and whose addresses are free. */
const missingDocuments = Effect.fnUntraced(function* (now: number) {
  const entities = yield* Entities
  const collections = yield* entities.list("collection")
  const wanted = Example.documents.flatMap((document): Array<NewDocument> => {
    const home = collections.find(({ id }) => id === document.collection)
    if (home === undefined) return []
    const date = document.day === undefined ? null : atFourPm(now, document.day)
    const path = fillPattern(home.state.urlPattern, document.slug, date ?? now)
    return [{ ...document, id: exampleId("doc", document.slug), path, date, home }]
  })
  const paths = wanted.map(({ path }) => path)
  const held = (yield* (yield* Documents).holdersOf(paths)).map(({ path }) => path)
  const redirected = yield* entities.getMany("redirect", paths)
  return (yield* absent("document", wanted)).filter(({ path }) => !held.includes(path) && !redirected.has(path))
})

/** Ids of the example's pictures and documents that a new document may name. */
const linkable = Effect.fnUntraced(function* (missing: ReadonlyArray<NewDocument>) {
  const entities = yield* Entities
  const mediaIds = pictures.map(({ name }) => exampleId("media", name))
  const documentIds = Example.documents.map(({ slug }) => exampleId("doc", slug))
  const media = yield* entities.getMany("media", mediaIds)
  const documents = yield* entities.getMany("document", documentIds)
  const usable = [
    ...media.values().filter(({ state }) => state.deletedAt === null),
    ...documents.values().filter(({ state }) => !state.trashed),
    ...missing,
  ]
  return new Set(usable.map(({ id }) => id))
})

/** The site may have changed the collection, so only the values that still fit it are kept. */
const valuesFor = ({ fields }: Collection, example: ExampleDocument, targets: Set<string>, now: number): Values =>
  Object.fromEntries(
    fields.flatMap((field) => {
      const days = example.times?.[field.name]
      const value = days === undefined ? example.fields[field.name] : formatInstant(atFourPm(now, days))
      const dangles = fieldTypes[field.type].target !== undefined && !targets.has(value as string)
      return value === undefined || dangles || Result.isFailure(checkValue(field, value)) ? [] : [[field.id, value]]
    }),
  )

const termsOf = (example: ExampleDocument): Array<Change<"term">> =>
  TermKind.literals.flatMap((kind) =>
    (example[kind] ?? []).map((name) =>
      created("term", termId(kind, name), { name, description: Example.termDescriptions[name] ?? "" }),
    ),
  )

const stateOf = (added: NewDocument, content: string, owner: string, now: number): Document => {
  const { collection, slug, path, date } = added
  const terms = termsOf(added).map(({ id }) => id)
  const draft = { content, slug, path, pinned: false, date, terms, parent: null }
  const state = { collection, owner, draft, live: null, schedule: null, publishedPath: null, trashed: false }
  if (date === null || added.home.state.requiresApproval) return state
  return date > now ? { ...state, schedule: { at: date, held: false } } : published(state, now)
}

export const writeDocuments = Effect.gen(function* () {
  const { actor } = yield* CurrentRun
  const { requireFreePath } = yield* Documents
  const now = yield* Clock.currentTimeMillis
  const missing = yield* missingDocuments(now)
  const targets = yield* linkable(missing)
  const made = yield* Effect.forEach(missing, (one) =>
    Effect.map(makeContent(one.id, one.home, valuesFor(one.home.state, one, targets, now)), (content) => ({
      content,
      change: created("document", one.id, stateOf(one, content.id, actor, now)),
    })),
  )
  const terms = yield* absent("term", [...new Map(missing.flatMap(termsOf).map((term) => [term.id, term])).values()])
  const schedules = missing.flatMap(({ id, date, home }) =>
    date !== null && date > now && !home.state.requiresApproval ? [{ documentId: id, at: date }] : [],
  )
  const scheduledRuns = yield* (yield* ScheduledRuns).prepare(schedules, yield* CurrentRun)
  yield* commit(
    {
      changes: [...made.map(({ change }) => change), ...terms],
      contents: made.map(({ content }) => content),
      assumes: missing.map(({ home }) => home),
    },
    ...missing.map(({ id, path }) => requireFreePath(id, path)),
    scheduledRuns.write,
  )
  yield* scheduledRuns.start
  return made.length
})

/** A site that has any of these settings keeps them all, so that it does not get half of another's name. */
export const nameTheSite = Effect.gen(function* () {
  const settings = Object.entries(Example.settings).map(([id, value]) => created("setting", id, { value }))
  const isUnnamed = (yield* absent("setting", settings)).length === settings.length
  const menus = Object.entries(Example.menus).map(([id, menu]) => created("menu", id, menu))
  yield* commit({ changes: [...(isUnnamed ? settings : []), ...(yield* absent("menu", menus))] })
})

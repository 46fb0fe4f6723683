/** Adds what the site lacks of the example. Each step is one commit, and leaves alone whatever is already there. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { pictures } from "../../../../../examples/site/pictures.ts"
import * as Example from "../../../../../examples/site/site.ts"
import { fieldTypes } from "../../../../lib/site/fields/FieldTypes.ts"
import { fillPattern } from "../../../../lib/site/Paths.ts"
import { checkValue } from "../../../../lib/site/values/FieldValues.ts"
import type { Write } from "../../../../services/platform/Batch.ts"
import { dayMs, hourMs } from "../../../../services/platform/Durations.ts"
import { formatInstant } from "../../../../services/platform/Instant.ts"
import { CurrentRun, step } from "../../../../services/platform/Steps.ts"
import { type Commit, Commits } from "../../../../services/site/Commits.ts"
import { Documents } from "../../../../services/site/Documents.ts"
import { Entities } from "../../../../services/site/Entities.ts"
import { type ExampleDocument, exampleId, SeedExampleSite } from "../../../../services/site/ExampleSite.ts"
import type { Collection } from "../../../../services/site/model/Collection.ts"
import { makeContent, type Values } from "../../../../services/site/model/Content.ts"
import { type Document, published } from "../../../../services/site/model/Document.ts"
import { type Change, created, type Entity, type EntityType } from "../../../../services/site/model/Entity.ts"
import { termId, TermKind } from "../../../../services/site/model/Term.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { storeMedia } from "../../media/store.ts"
import { indexQueued } from "../../search/indexing.ts"

const teaTime = (now: number, days: number): number => now - (now % dayMs) + days * dayMs + 16 * hourMs

const absent = Effect.fnUntraced(function* <T extends { readonly id: string }>(type: EntityType, wanted: Array<T>) {
  const present = yield* (yield* Entities).getMany(
    type,
    wanted.map(({ id }) => id),
  )
  return wanted.filter(({ id }) => !present.has(id))
})

/** A commit that loses a race fails the step, whose next attempt looks again. Gives the number of changes. */
const commit = Effect.fnUntraced(function* (
  work: Omit<Commit, "actor" | "action">,
  ...alongside: ReadonlyArray<Write>
) {
  const { id, actor } = yield* CurrentRun
  if (work.changes.length > 0) {
    yield* (yield* Commits).commit({ ...work, actor, action: "seed", runId: id }, ...alongside)
  }
  return work.changes.length
})

const defineCollections = Effect.gen(function* () {
  const wanted = Object.entries(Example.collections).map(([id, state]) => created("collection", id, state))
  return yield* commit({ changes: yield* absent("collection", wanted) })
})

const storePictures = Effect.gen(function* () {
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

interface Placed extends ExampleDocument {
  readonly id: string
  readonly path: string
  readonly date: number | null
  readonly home: Entity<"collection">
}

/** The example's documents that are missing, have a collection to go into, and whose addresses are free. */
const placeDocuments = Effect.fnUntraced(function* (now: number) {
  const entities = yield* Entities
  const collections = yield* entities.list("collection")
  const wanted = Example.documents.flatMap((document): Array<Placed> => {
    const home = collections.find(({ id }) => id === document.collection)
    if (home === undefined) return []
    const date = document.day === undefined ? null : teaTime(now, document.day)
    const path = fillPattern(home.state.urlPattern, document.slug, date ?? now)
    return [{ ...document, id: exampleId("doc", document.slug), path, date, home }]
  })
  const paths = wanted.map(({ path }) => path)
  const held = (yield* (yield* Documents).holdersOf(paths)).map(({ path }) => path)
  const redirected = yield* entities.getMany("redirect", paths)
  return (yield* absent("document", wanted)).filter(({ path }) => !held.includes(path) && !redirected.has(path))
})

/** Ids of the example's pictures and documents that a new document may name. */
const linkable = Effect.fnUntraced(function* (placed: ReadonlyArray<Placed>) {
  const entities = yield* Entities
  const media = yield* entities.getMany(
    "media",
    pictures.map(({ name }) => exampleId("media", name)),
  )
  const documents = yield* entities.getMany(
    "document",
    Example.documents.map(({ slug }) => exampleId("doc", slug)),
  )
  const usable = [
    ...media.values().filter(({ state }) => state.deletedAt === null),
    ...documents.values().filter(({ state }) => !state.trashed),
    ...placed,
  ]
  return new Set(usable.map(({ id }) => id))
})

/** The site may have changed the collection, so only the values that still fit it are kept. */
const valuesFor = ({ fields }: Collection, example: ExampleDocument, targets: Set<string>, now: number): Values =>
  Object.fromEntries(
    fields.flatMap((field) => {
      const days = example.times?.[field.name]
      const value = days === undefined ? example.fields[field.name] : formatInstant(teaTime(now, days))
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

const stateOf = (placed: Placed, content: string, owner: string, now: number): Document => {
  const { collection, slug, path, date } = placed
  const terms = termsOf(placed).map(({ id }) => id)
  const draft = { content, slug, path, pinned: false, date, terms, parent: null }
  const state = { collection, owner, draft, live: null, schedule: null, publishedPath: null, trashed: false }
  if (date === null) return state
  return date > now ? { ...state, schedule: { at: date, held: false } } : published(state, now)
}

const writeDocuments = Effect.gen(function* () {
  const { actor } = yield* CurrentRun
  const { requireFreePath } = yield* Documents
  const now = yield* Clock.currentTimeMillis
  const placed = yield* placeDocuments(now)
  const targets = yield* linkable(placed)
  const made = yield* Effect.forEach(placed, (one) =>
    Effect.map(makeContent(one.id, one.home, valuesFor(one.home.state, one, targets, now)), (content) => ({
      content,
      change: created("document", one.id, stateOf(one, content.id, actor, now)),
    })),
  )
  const terms = yield* absent("term", [...new Map(placed.flatMap(termsOf).map((term) => [term.id, term])).values()])
  const schedules = placed.flatMap(({ id, date }) =>
    date !== null && date > now ? [{ documentId: id, at: date }] : [],
  )
  const scheduledRuns = yield* (yield* ScheduledRuns).prepare(schedules, actor)
  yield* commit(
    {
      changes: [...made.map(({ change }) => change), ...terms],
      contents: made.map(({ content }) => content),
      assumes: placed.map(({ home }) => home),
    },
    ...placed.map(({ id, path }) => requireFreePath(id, path)),
    scheduledRuns.write,
  )
  yield* scheduledRuns.start
  return made.length
})

/** A site that has any of these settings keeps them all, so that it does not get half of another's name. */
const nameTheSite = Effect.gen(function* () {
  const settings = Object.entries(Example.settings).map(([id, value]) => created("setting", id, { value }))
  const isUnnamed = (yield* absent("setting", settings)).length === settings.length
  const menus = yield* absent(
    "menu",
    Object.entries(Example.menus).map(([id, menu]) => created("menu", id, menu)),
  )
  yield* commit({ changes: [...(isUnnamed ? settings : []), ...menus] })
})

export const seedExampleSite = implementWorkflow(
  SeedExampleSite,
  Effect.fn("seedExampleSite")(function* () {
    const counted = { result: Schema.Int }
    const seeded = {
      collections: yield* step("define collections", defineCollections, counted),
      pictures: yield* step("store pictures", storePictures, counted),
      documents: yield* step("write documents", writeDocuments, counted),
    }
    yield* step("add menus and settings", nameTheSite)
    yield* indexQueued
    return seeded
  }),
)

/** Rendering pages in a theme, or blocks in a plugin's templates, before any visitor depends on it. */
import * as Effect from "effect/Effect"
import * as References from "effect/References"
import type { Block } from "../../../../lib/site/fields/blocks.ts"
import { fieldTypes } from "../../../../lib/site/fields/FieldTypes.ts"
import { type BlockDefinition, type BlockField, builtInBlocks } from "../../../../services/site/model/Blocks.ts"
import type { Collection } from "../../../../services/site/model/Collection.ts"
import type { Settings } from "../../../../services/site/model/Settings.ts"
import { emptyAnswer } from "../../../../services/site/public/Answers.ts"
import type { Entry, Globals, Linked, Themed } from "../../../../services/site/public/PageData.ts"
import { Published } from "../../../../services/site/public/Published.ts"
import { Renderer } from "../../../../services/site/public/Renderer.ts"
import type { Theme } from "../../../../services/site/public/Themes.ts"
import { renderUnstored } from "../../public/rendering.ts"

const origin = "https://example.org"
const terms = ["tags/sample", "categories/sample", "authors/sample"]

const linked: Linked = {
  terms: new Map(terms.map((id) => [id, { name: "Sample", description: "A sample." }])),
  media: new Map(),
  documents: new Map(),
}

const sampleValues = <F extends BlockField>(
  fields: ReadonlyArray<F>,
  keyOf: (field: F) => string,
  blocks?: ReadonlyArray<Block>,
) =>
  Object.fromEntries(
    fields.flatMap((field) => {
      const value = field.type === "blocks" ? blocks : (field.options?.[0] ?? fieldTypes[field.type].sample)
      return value === undefined ? [] : [[keyOf(field), value] as const]
    }),
  )

/** Each block filled in, and as an editor has just added it. */
const sampleBlocks = (definitions: ReadonlyArray<BlockDefinition>): ReadonlyArray<Block> =>
  definitions.flatMap(({ type, fields }) => [
    { type, data: sampleValues(fields, ({ name }) => name) },
    { type, data: {} },
  ])

const sampleEntry = (collection: string, { fields }: Collection, blocks: ReadonlyArray<Block>): Entry => ({
  id: "sample",
  collection,
  slug: "sample",
  path: "/sample",
  title: "Sample",
  excerpt: "A sample.",
  date: 0,
  publishedAt: 0,
  terms,
  parent: null,
  values: sampleValues(fields, ({ id }) => id, blocks),
})

/** A site may have no blocks field yet. */
const blocksCollection = "~"
const withBlocks: Collection = {
  label: "Samples",
  urlPattern: "/{slug}",
  listingPath: null,
  fields: [{ id: "body", name: "body", label: "Body", type: "blocks", required: false }],
}

/** Every kind of page, both full and empty, whatever the site holds. */
function* samplePages({ collections }: Globals, blocks: ReadonlyArray<Block>): Generator<Themed> {
  const entries = Array.from(collections, ([id, collection]) => sampleEntry(id, collection, blocks))
  for (const entry of entries) yield { _tag: "Document", entry, linked, preview: true }
  if (entries[0]) yield { _tag: "Document", entry: { ...entries[0], path: "/" }, linked }
  const lists = [
    { id: "collection:sample", path: "/" },
    { id: "collection:sample", path: "/samples" },
    ...terms.map((term) => ({ id: `term:${term}`, path: `/${term}` })),
  ]
  for (const list of lists) {
    yield { _tag: "Listing", list, linked, entries: [], page: 1, more: false }
    yield { _tag: "Listing", list, linked, entries, page: 2, more: true }
  }
  const hits = entries.map((entry) => ({ ...entry, snippet: "A <mark>sample</mark>." }))
  yield { _tag: "Search", query: "", hits: [], page: 1, more: false }
  yield { _tag: "Search", query: "sample", hits, page: 2, more: true }
  yield { _tag: "Archive" }
  yield { _tag: "Month", month: "2000-01", page: 1 }
  yield { _tag: "Terms", kind: "tags", page: 1 }
  yield { _tag: "NotFound" }
}

const collectionsTried = 25

/** Fails with the first cause, unless the theme renders the samples, the home page and each collection's newest. */
export const tryTheme = Effect.fn("tryTheme")(function* (
  theme: Theme,
  moreBlocks: ReadonlyArray<BlockDefinition> = [],
  settings: Partial<Settings> = {},
) {
  const [published, renderer] = [yield* Published, yield* Renderer]
  const { globals } = yield* published.surroundings([])
  const queries = Array.from(globals.collections.keys().take(collectionsTried), (collection) => ({
    collection,
    fields: "*",
    limit: 1,
  }))
  const {
    answers: [home = emptyAnswer, ...newest],
  } = yield* published.ask(
    [{ limit: 10 }, ...queries].map((query) => ({ _tag: "Documents", query, shortFields: true })),
  )
  const context = {
    theme,
    origin,
    globals: {
      ...globals,
      settings: { ...globals.settings, ...settings },
      collections: new Map([...globals.collections, [blocksCollection, withBlocks]]),
    },
  }
  yield* renderer.parse(context)
  for (const page of samplePages(context.globals, sampleBlocks([...builtInBlocks, ...moreBlocks]))) {
    // The site has no such collection, so a query of it is refused through no fault of the theme.
    const isMadeUp = page._tag === "Document" && page.entry.collection === blocksCollection
    const render = renderUnstored(context, page)
    yield* isMadeUp ? Effect.provideService(render, References.MinimumLogLevel, "Error") : render
  }
  const list = { id: `collection:${globals.settings.homeCollection}`, path: "/" }
  yield* renderUnstored(context, { _tag: "Listing", list, page: 1, more: true, ...home })
  for (const {
    entries: [entry],
    linked,
  } of newest) {
    if (entry) yield* renderUnstored(context, { _tag: "Document", entry, linked })
  }
})

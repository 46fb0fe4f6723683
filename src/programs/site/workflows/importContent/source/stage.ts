/** Reads the whole source into parts. It changes nothing on the site, so a source that is refused leaves no trace. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import {
  type EntityItem,
  type Entry,
  isLive,
  type Item,
  leftOut,
  type LeftOut,
  type RootFile,
  withFiles,
} from "../../../../../lib/site/sources/Items.ts"
import { makeLocales } from "../../../../../lib/site/sources/Locales.ts"
import { makeNeeds } from "../../../../../lib/site/sources/Needs.ts"
import { oldAddressesOf } from "../../../../../lib/site/sources/OldAddresses.ts"
import { oldPath, termIdIn } from "../../../../../lib/site/sources/Placement.ts"
import { rootFile, termItems } from "../../../../../lib/site/sources/Structure.ts"
import { CurrentRun } from "../../../../../services/platform/Steps.ts"
import { Entities } from "../../../../../services/site/Entities.ts"
import { type ImportParams, type ImportReport, type ImportTotals, Need } from "../../../../../services/site/Imports.ts"
import { limits } from "../../../../../services/site/model/Limits.ts"
import { neededCollections } from "./neededCollections.ts"
import { type Parts, putPart } from "./parts.ts"
import { makeTermResolver } from "./resolveTerms.ts"
import { uploadedSource } from "./uploadedSource.ts"

const Counts = Schema.Struct({ count: Schema.Int, items: Schema.Int })

/** A run that was started by 0.1.0 has none of the optional keys. */
export const Inventory = Schema.Struct({
  parts: Schema.Struct({
    furnishings: Counts,
    files: Counts,
    downloads: Counts,
    entries: Counts,
    addresses: Schema.optionalKey(Counts),
  }),
  reportPages: Schema.Int,
  found: Schema.optionalKey(Schema.Struct({ published: Schema.Int, drafts: Schema.Int, scheduled: Schema.Int })),
  needs: Schema.optionalKey(Schema.Array(Need)),
})
export type Inventory = typeof Inventory.Type

/** A part is one commit. Each part of `files` reads the archive again; each of `downloads` waits on another host. */
const itemsPerPart = { furnishings: 1000, files: 500, downloads: 24, entries: 400, addresses: 5000, report: 2000 }
const itemsPerLookUp = 4000
const charactersPerPart = 3_000_000

type TermItem = Extract<EntityItem, { type: "term" }>

const sizeOf = (item: Item): number => {
  if (item._tag === "Entry") return item.body.length + JSON.stringify(item.native ?? item.custom ?? "").length
  return item._tag === "Entity" && ["rootFile", "term"].includes(item.type) ? JSON.stringify(item.state).length : 0
}

/** Collects items, and stores them when there are enough. */
const makeBuffer = <A>(
  maxItems: number,
  store: (index: number, items: ReadonlyArray<A>) => ReturnType<typeof putPart>,
) => {
  const counts = { count: 0, items: 0 }
  let [held, characters] = [[] as Array<A>, 0]
  const flush = Effect.suspend(() => {
    const items = held
    ;[held, characters] = [[], 0]
    counts.items += items.length
    return items.length === 0 ? Effect.void : store(counts.count++, items)
  })
  const add = (item: A, size = 0) => {
    characters += size
    return held.push(item) >= maxItems || characters >= charactersPerPart ? flush : Effect.void
  }
  return { counts, add, flush }
}

/** Adds the items that readers do not emit for an entry: its terms, and its cover and sharing picture, on whichever host. */
const withDependencies = (given: Entry, locale: string | undefined, now: number): Array<Item> => {
  const terms = given.terms.flatMap((term) => termItems(term, termIdIn(given, term), locale))
  // A part would otherwise hold a term's description once for each of its entries.
  const entry = { ...given, terms: given.terms.map(({ kind, name, id }) => ({ kind, name, id })) }
  const urls = [entry.image ?? "", entry.seo?.image ?? ""].filter(
    (url) => !Object.hasOwn(entry.files, url) && /^https?:\/\//i.test(url),
  )
  if (urls.length === 0) return [...terms, entry]
  const pictures = urls.map((url) => ({ _tag: "MediaFile", key: url, location: { url } }) as const)
  const files = { ...entry.files, ...Object.fromEntries(urls.map((url) => [url, url])) }
  return [...terms, ...withFiles({ ...entry, files }, pictures, now)]
}

const makeBuffers = (runId: string, dryRun: boolean) => {
  const buffer = <K extends keyof Inventory["parts"]>(kind: K) =>
    makeBuffer<Parts[K][number]>(itemsPerPart[kind], (index, items) =>
      dryRun ? Effect.void : putPart(runId, kind, index, items as Parts[K]),
    )
  return {
    furnishings: buffer("furnishings"),
    files: buffer("files"),
    downloads: buffer("downloads"),
    entries: buffer("entries"),
    addresses: buffer("addresses"),
    report: makeBuffer<LeftOut>(itemsPerPart.report, (index, items) =>
      putPart(runId, "report", index, { documents: [], skipped: items.map(({ _tag, ...skip }) => skip) }),
    ),
  }
}

/** Puts each item in the part for its kind, once, and takes note of what the entries need. */
const makeSorter = (
  { furnishings, files, downloads, entries, addresses, report }: ReturnType<typeof makeBuffers>,
  needs: ReturnType<typeof makeNeeds>,
  { media, dryRun }: ImportParams,
  now: number,
) => {
  const seen = new Set<string>()
  const isNew = (name: string) => seen.size < seen.add(name).size
  const found = { published: 0, drafts: 0, scheduled: 0 }
  const paths = new Set<string>()
  const terms = new Map<string, TermItem>()

  /** A document only names its terms, and what describes them may come later in the source. So they wait for its end. */
  const addTerm = (item: TermItem) => {
    const first = terms.get(item.id)?.state
    const description = first?.description || item.state.description
    return Effect.sync(() => void terms.set(item.id, { ...item, state: { ...item.state, ...first, description } }))
  }

  const addEntry = (given: Entry) => {
    const { source, key, body, held } = given
    // Left out here, a body that cannot fit is never copied into a part and read back.
    if (body.length > limits.documentBytes) {
      const reason = `It was left out. Its text has ${body.length} characters; the limit is ${limits.documentBytes} bytes.`
      return report.add(leftOut(source, reason))
    }
    if (!isNew(`source ${key} ${source}`)) return report.add(leftOut(source, "It is in the source twice."))
    const item = needs.add(given)
    // Two files may claim one address, or a copied file its original's id.
    const entry = isNew(`entry ${key}`) ? item : { ...item, key: `${key} ${source}`, native: undefined }
    found[isLive(entry, now) ? "published" : entry.isPublic ? "scheduled" : "drafts"]++
    paths.add(oldPath(entry) ?? "")
    return dryRun && held ? report.add(leftOut(source, `It would be held. ${held}`)) : entries.add(entry, sizeOf(entry))
  }

  const route = (item: Exclude<Item, RootFile>) => {
    if (item._tag === "OldAddress") return Effect.void
    if (item._tag === "LeftOut") return report.add(item)
    if (item._tag === "Entry") return addEntry(item)
    if (item._tag === "Entity" && item.type === "term") return addTerm(item)
    if (item._tag === "Entity")
      return isNew(`${item.type} ${item.id}`) ? furnishings.add(item, sizeOf(item)) : Effect.void
    return media && isNew(`file ${item.key}`) ? ("url" in item.location ? downloads : files).add(item) : Effect.void
  }

  const add = Effect.fnUntraced(function* (given: Item) {
    const item = given._tag === "RootFile" ? rootFile(given) : given
    yield* route(item)
    for (const address of oldAddressesOf(item, now)) if (isNew(`address ${address.path}`)) yield* addresses.add(address)
  })
  return { add, found, paths, terms }
}

export const stage = Effect.fn("stage")(function* (params: ImportParams) {
  const { upload, create, dryRun = false } = params
  const { readSource } = yield* Effect.promise(() => import("../../../../../lib/site/sources/Source.ts"))
  const now = yield* Clock.currentTimeMillis
  const entities = yield* Entities
  const [bytes, listed, stored] = yield* Effect.all(
    [uploadedSource(upload), entities.list("collection"), entities.list("setting")],
    { concurrency: 3 },
  )
  const locales = makeLocales(stored, params.overwrite)
  const collections = new Map(listed.map(({ id, state }) => [id, state]))
  const [buffers, needs] = [makeBuffers((yield* CurrentRun).id, dryRun), makeNeeds(collections)]
  const { add, found, paths, terms } = makeSorter(buffers, needs, params, now)
  const resolveTerms = yield* makeTermResolver
  // Items wait here so that one query finds the terms of many.
  const unresolved = makeBuffer<Item>(itemsPerLookUp, (_, items) =>
    Effect.flatMap(resolveTerms(items), (resolved) =>
      Effect.forEach(
        resolved
          .filter(locales.add)
          .flatMap((item) =>
            item._tag === "Entry" ? withDependencies(item, locales.localeOf(item.locale), now) : item,
          ),
        add,
        { discard: true },
      ),
    ),
  )
  yield* Stream.runForEach(readSource(bytes, { ...params, now }), (item) => unresolved.add(item, sizeOf(item)))
  yield* unresolved.flush
  yield* Effect.forEach(terms.values(), (term) => buffers.furnishings.add(term, sizeOf(term)))
  yield* Effect.forEach(locales.setting(), add)
  const needed = needs.all()
  if (create && needed.length > 0) yield* Effect.forEach(yield* neededCollections(needed, collections, paths), add)
  yield* Effect.forEach(Object.values(buffers), ({ flush }) => flush, { concurrency: 6 })
  const { report, ...parts } = Record.map(buffers, ({ counts }) => counts)
  const inventory: Inventory = { parts, reportPages: report.count, found, needs: needed }
  return inventory
})

/** What the run says of the source as a whole. */
export const reportOn = (
  params: ImportParams,
  { parts, needs = [] }: Inventory,
  totals: ImportTotals,
): ImportReport => ({
  kind: "content",
  ...totals,
  ...(params.dryRun ? { dryRun: true } : { addresses: parts.addresses?.items ?? 0 }),
  ...(needs.length > 0 && (params.create && !params.dryRun ? { made: needs } : { needs })),
})

/** The totals before anything is written. Those of a dry run count what the source holds. */
export const firstTotals = ({ dryRun }: ImportParams, { parts, reportPages, found }: Inventory): ImportTotals =>
  dryRun && found
    ? { ...found, media: parts.files.items + parts.downloads.items, reportPages }
    : { published: 0, drafts: 0, scheduled: 0, media: 0, reportPages }

/** The report of links within the site that lead nowhere. A request reads a bounded part of the site, and gives a cursor. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { splat } from "../../lib/site/public/Redirects.ts"
import { linksIn, linksInFields, localLink } from "../../lib/site/values/Links.ts"
import { invalid } from "../../services/platform/Refusals.ts"
import { BrokenLink } from "../../services/site/api/NavigationApi.ts"
import { Contents } from "../../services/site/Contents.ts"
import { Entities } from "../../services/site/Entities.ts"
import type { Entity } from "../../services/site/model/Entity.ts"
import { pathIn } from "../../services/site/model/Locale.ts"
import { deadLinks } from "./public/deadLinks.ts"
import { ownOrigins } from "./public/origins.ts"
import { rulesOf } from "./redirects/save.ts"

const perRequest = { entities: 500, menus: 20, terms: 100, contentBytes: 2_000_000, links: 1_000 } as const

/** Something that holds links. Relative ones start from `path`, in their `locale`. */
interface Holder {
  readonly id: string
  readonly title: string
  readonly path: string
  readonly links: ReadonlyArray<readonly [link: string, part: string | null, locale?: string]>
}

const HolderType = BrokenLink.fields.type

/** The last holder that is done, and how many links of the one after it are. */
const Cursor = Schema.fromJsonString(
  Schema.Tuple([HolderType, Schema.String, Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))]),
)

/** As many of the documents as fit the limit on bytes. Drafts and private fields show no links. */
const documentHolders = Effect.fnUntraced(function* (documents: ReadonlyArray<Entity<"document">>) {
  const live = documents.flatMap(({ state }) => state.live?.content ?? [])
  const contents = live.length === 0 ? [] : yield* (yield* Contents).getSome(live, perRequest.contentBytes)
  const collections = yield* (yield* Entities).getMany("collection", [
    ...new Set(documents.map(({ state }) => state.collection)),
  ])
  const holders: Array<Holder> = []
  let read = 0
  for (const { id, state } of documents) {
    if (state.live && read === contents.length) break
    const content = state.live ? contents[read++] : undefined
    const links = content ? linksInFields(collections.get(state.collection)!.state, content.values) : []
    holders.push({ id, title: content?.title ?? "", path: state.live?.path ?? "/", links })
  }
  return holders
})

/** The next holders of a type, and whether they are its last. */
const holdersAfter = Effect.fnUntraced(function* (type: typeof HolderType.Type, after: string) {
  const entities = yield* Entities
  const limit = type === "menu" ? perRequest.menus : type === "term" ? perRequest.terms : perRequest.entities
  const page = (listed: ReadonlyArray<unknown>, holders: ReadonlyArray<Holder>) => ({
    holders,
    isLast: listed.length < limit && holders.length === listed.length,
  })
  switch (type) {
    case "menu": {
      const menus = yield* entities.list(type, { after, limit })
      return page(
        menus,
        menus.map(({ id, state }) => ({
          id,
          title: id,
          path: "/",
          links: state.items.map(({ url, label }) => [url, label]),
        })),
      )
    }
    case "document": {
      const documents = yield* entities.list(type, { after, limit })
      return page(documents, yield* documentHolders(documents))
    }
    case "term": {
      const terms = yield* entities.list(type, { after, limit })
      return page(
        terms,
        terms.map(({ id, state }) => ({
          id,
          title: state.name,
          path: `/${id}`,
          links: [[undefined, state] as const, ...Object.entries(state.translations ?? {})].flatMap(
            ([locale, { body = "" }]) =>
              Array.from(new Set(linksIn("markdown", body)), (link) => [link, locale ?? null, locale] as const),
          ),
        })),
      )
    }
    case "redirect": {
      const rules = yield* rulesOf(yield* entities.list(type, { after, limit }))
      return page(
        rules,
        rules.map(({ from, to }) => ({
          id: from,
          title: from,
          path: "/",
          links: to === null || to.includes(splat) ? [] : [[to, null]],
        })),
      )
    }
  }
})

export const findBrokenLinks = Effect.fn("findBrokenLinks")(function* (cursor: string | undefined) {
  const start = cursor === undefined ? Option.some(["menu", "", 0] as const) : Schema.decodeOption(Cursor)(cursor)
  if (Option.isNone(start)) return yield* invalid(["after"], "Expected the `next` of an earlier reply")
  const [type, after, skipped] = start.value
  const origins = yield* ownOrigins
  const { holders, isLast } = yield* holdersAfter(type, after)

  const found: Array<readonly [local: string, Omit<BrokenLink, "problem">]> = []
  let stop: typeof Cursor.Type | undefined
  for (const [index, { id, title, path, links }] of holders.entries()) {
    for (let at = index === 0 ? skipped : 0; at < links.length && !stop; at++) {
      const [link, part, locale] = links[at]!
      const local = localLink(link, pathIn(locale, path), origins)
      if (local === undefined) continue
      if (found.length < perRequest.links) found.push([local, { link, type, id, title, part }])
      else stop = [type, holders[index - 1]?.id ?? after, at]
    }
  }
  const following = HolderType.literals[HolderType.literals.indexOf(type) + 1]
  const next = stop ?? (isLast ? following && ([following, "", 0] as const) : ([type, holders.at(-1)!.id, 0] as const))
  const dead = yield* deadLinks(
    found.map(([local]) => local),
    origins,
  )
  return {
    links: found.flatMap(([local, link]) => (dead.has(local) ? { ...link, problem: dead.get(local)! } : [])),
    checked: found.length,
    next: next ? Schema.encodeSync(Cursor)(next) : null,
  }
})

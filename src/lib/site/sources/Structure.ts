/** Another system's menus, settings and terms, as entities that this site would accept from an editor. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { limits } from "../../../services/site/model/Limits.ts"
import { menuIdIn, pathIn } from "../../../services/site/model/Locale.ts"
import { MenuItem, redirectId } from "../../../services/site/model/Navigation.ts"
import { RootFile, rootFileProblem } from "../../../services/site/model/RootFile.ts"
import { Settings } from "../../../services/site/model/Settings.ts"
import { isSameName, termId, type TermKind } from "../../../services/site/model/Term.ts"
import { isReserved, slugify } from "../Paths.ts"
import { feedPath } from "../public/Address.ts"
import { type EntityItem, type Item, leftOut, type LeftOut, type RootFile as RootFileItem, type Term } from "./Items.ts"

/** The settings that describe a publication. The others describe a deployment, and are not exported or imported. */
export const portableSettings = [
  "title",
  "description",
  "language",
  "languages",
  "translations",
  "timeZone",
  "homeCollection",
  "postsPerPage",
  "feedText",
  "themeSettings",
] as const

export const settings = (values: Readonly<Record<string, unknown>>): Array<Item> =>
  portableSettings.flatMap((id): Item | [] => {
    const value = values[id]
    if (value === undefined) return []
    return Schema.is(Settings.fields[id])(value)
      ? { _tag: "Entity", type: "setting", id, state: { value } }
      : leftOut(`setting "${id}"`, `${JSON.stringify(value).slice(0, 100)} is not a value that it can have here.`)
  })

const maxMenuItems = 500
const isMenuItem = Schema.is(MenuItem)

export type MenuLinks = ReadonlyArray<Required<typeof MenuItem.Type>>

export const menu = (name: string, links: MenuLinks): Array<Item> => {
  const slug = slugify(name).replace(/[^a-z0-9-]/gu, (letter) => letter.codePointAt(0)?.toString(36) ?? "")
  const id = (/^[a-z]/.test(slug) ? slug : `menu-${slug}`).slice(0, 64)
  const fits = (link: (typeof links)[number], index: number) => isMenuItem(link) && index < maxMenuItems
  const items = links.filter(fits).map(({ label, url, depth }) => ({ label, url, ...(depth > 0 && { depth }) }))
  return [
    ...(items.length > 0 ? [{ _tag: "Entity", type: "menu", id, state: { items } } as const] : []),
    ...links
      .filter((link, index) => !fits(link, index))
      .map(({ label, url }) =>
        leftOut(`menu "${name}"`, `The item "${label}" (${url}) is not one that a menu here can hold.`),
      ),
  ]
}

/** One language's menus, by name. A source does not say where its theme showed each, so that is guessed from the name. */
export const menus = (all: ReadonlyMap<string, MenuLinks>, locale: string | undefined): Array<Item> => {
  const names = [...all.keys()]
  const named = (id: string, like: RegExp, among: ReadonlyArray<string>) =>
    among.includes(id) ? id : among.find((name) => like.test(name))
  const footer = named("footer", /footer/i, names)
  const others = names.filter((name) => name !== footer)
  const isOnly = others.length === 1 && !/social/i.test(others.join())
  const main = isOnly ? others[0] : named("main", /main|primary|header|top|nav/i, others)
  return [...all].flatMap(([name, links]) =>
    name === main || name === footer
      ? menu(menuIdIn(locale, name === main ? "main" : "footer"), links)
      : [
          ...menu(menuIdIn(locale, name), links),
          leftOut(`menu "${name}"`, 'It was imported, but themes show only the menus "main" and "footer".'),
        ],
  )
}

export const idOfTerm = ({ kind, name }: Term): string => termId(kind, name)

/** The id of a redirect from an old address, unless the site answers that address itself. */
export const aliasId = (alias: string): string | undefined => {
  const id = redirectId(alias.replaceAll("%", "%25"))
  return id === undefined || isReserved(id) ? undefined : id
}

export const redirects = (aliases: ReadonlyArray<string>, url: string): Array<EntityItem> =>
  aliases.flatMap((alias): EntityItem | [] => {
    const id = aliasId(alias)
    return id === undefined || id === url ? [] : { _tag: "Entity", type: "redirect", id, state: { url } }
  })

/** Later pages lead to the first, since the old site's pages may have been of another length. The site's own come first. */
export const listingRedirects = (aliases: ReadonlyArray<string>, url: string): Array<EntityItem> =>
  redirects(
    aliases.flatMap((alias) => (/[?*]/.test(alias) ? alias : [alias, `${alias.replace(/\/$/, "")}/page/*`])),
    url,
  )

/** So that the old site's subscribers go on getting posts. */
export const oldFeeds = (...aliases: ReadonlyArray<string>): Array<EntityItem> => redirects(aliases, feedPath("/"))

/** The term after those above it, and a redirect from each of its old listings and feeds to those in `locale`. */
export const termItems = (term: Term, id = term.id ?? idOfTerm(term), locale?: string): Array<EntityItem> => {
  const { name, description = "", parent, aliases = [], feeds = [] } = term
  const state = {
    name: name.slice(0, limits.slugLength).toWellFormed(),
    description,
    ...(parent && { parent: parent.id ?? idOfTerm(parent) }),
  }
  return [
    ...(parent ? termItems(parent, undefined, locale) : []),
    { _tag: "Entity", type: "term", id, state },
    ...listingRedirects(aliases, pathIn(locale, `/${id}`)),
    ...redirects(feeds, feedPath(pathIn(locale, `/${id}`))),
  ]
}

/**
 * Here a term is known by its name, and on the old site by its slug. Gives a function that passes each term's name
 * through, and adds the first of `marks` that tells it from an earlier one's.
 */
export const makeDistinctNames = (report: (item: LeftOut) => void) => {
  const taken = new Map<string, Array<string>>()
  const isFree = (kind: TermKind, name: string) => !taken.get(termId(kind, name))?.some((own) => isSameName(own, name))
  return (kind: TermKind, given: string, marks: ReadonlyArray<string>): string => {
    const name = [given, ...marks.map((mark) => `${given} (${mark})`)].find((one) => isFree(kind, one)) ?? given
    taken.set(termId(kind, name), [...(taken.get(termId(kind, name)) ?? []), name])
    if (name !== given) report(leftOut(`${kind} "${given}"`, `Two have this name, so one was renamed: ${name}`))
    return name
  }
}

export const rootFile = ({ path, text }: RootFileItem): EntityItem | LeftOut => {
  const checked = Schema.decodeResult(RootFile)({ text })
  const problem = rootFileProblem(path) ?? (Result.isFailure(checked) ? checked.failure.message : undefined)
  return problem === undefined
    ? { _tag: "Entity", type: "rootFile", id: path, state: { text } }
    : { ...leftOut(path, `It cannot be a root file here: ${problem}.`), address: path }
}

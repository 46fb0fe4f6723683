import * as Schema from "effect/Schema"
import { isSafeLink, normalizePath, partsOf } from "../../../lib/site/Paths.ts"
import type { EntityDefinition } from "./EntityDefinition.ts"
import { limits } from "./Limits.ts"

export const Link = Schema.String.check(
  Schema.isMaxLength(limits.pathLength),
  Schema.makeFilter((link) => isSafeLink(link) || "Expected an address that starts with /, https://, mailto: or tel:"),
)

/** Items are listed in reading order. One is a child of the nearest item before it that has a smaller depth. */
export const MenuItem = Schema.Struct({
  label: Schema.NonEmptyString.check(Schema.isMaxLength(500)),
  url: Link,
  depth: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: limits.nestingDepth }))),
})

export const maxMenuItems = 500

/** Themes show the menus `main` and `footer`. */
export const Menu = Schema.Struct({ items: Schema.Array(MenuItem).check(Schema.isMaxLength(maxMenuItems)) })
export type Menu = typeof Menu.Type

export const menuEntity: EntityDefinition<Menu> = { schema: Menu, noun: "menu", stales: "every page", portable: true }

/** The children of an item that is left out move up into its place. */
export const withoutLinks = ({ items }: Menu, isLeftOut: (url: string) => boolean): Menu => {
  let leftOutAbove: ReadonlyArray<number> = []
  const kept = items.flatMap((item) => {
    const { depth = 0 } = item
    leftOutAbove = leftOutAbove.filter((other) => other < depth)
    if (!isLeftOut(item.url)) return leftOutAbove.length === 0 ? item : { ...item, depth: depth - leftOutAbove.length }
    leftOutAbove = [...leftOutAbove, depth]
    return []
  })
  return { items: kept }
}

export const MoveStatus = Schema.Literals([301, 302, 303, 307, 308])
export type MoveStatus = typeof MoveStatus.Type

export const goneStatus = 410

export const RedirectStatus = Schema.Literals([...MoveStatus.literals, goneStatus])
export type RedirectStatus = typeof RedirectStatus.Type

/** Left out for 301. */
const status = Schema.optionalKey(MoveStatus)

/**
 * A redirect's id is the address that it answers: a stored path, followed by a query if it is for one (`/?p=12`), or by
 * `/*` if it is for all paths under it. The rest of the path then takes the place of `:splat` in `url`.
 * One that names a document follows it wherever it moves, so moves make no chains and no loops.
 */
export const Redirect = Schema.Union([
  Schema.Struct({ document: Schema.String, status }),
  Schema.Struct({ url: Link, status }),
  Schema.Struct({ status: Schema.Literal(goneStatus) }),
])
export type Redirect = typeof Redirect.Type

export const redirectEntity: EntityDefinition<Redirect> = {
  schema: Redirect,
  noun: "redirect",
  stales: "pages that name it",
  portable: true,
}

export const maxRedirectHops = 8

/** Why a link gives a visitor no page. */
export const DeadEnd = Schema.Literals(["not-found", "gone", "loop"])
export type DeadEnd = typeof DeadEnd.Type

/** The id of the redirect that would answer a link within the site. */
export const redirectId = (link: string): string | undefined => {
  const { path: typedPath, query } = partsOf(link)
  const path = normalizePath(typedPath)
  return path === undefined || query === "" ? path : `${path}?${new URLSearchParams(query).toString()}`
}

/** The first pass over an export: what posts refer to by id, which may come before or after them. */
import type * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import { limits } from "../../../../services/site/model/Limits.ts"
import { plainText } from "../../markup/HtmlToMarkdown.ts"
import { type Item, leftOut, type Reading, type SourceInvalid, type Term } from "../Items.ts"
import { decodePath, type OldSite, splitLink } from "../Links.ts"
import { restricts } from "../Restrictions.ts"
import { kept } from "../Streams.ts"
import { idOfTerm, menu, termItems } from "../Structure.ts"
import { membershipPlugin, restrictingFields } from "./Access.ts"
import type { Picture } from "./Body.ts"
import { categoriesOf, children, meta, type Node, text } from "./Wxr.ts"

export interface Attachment extends Picture {
  readonly id: string
  readonly parent: string
  readonly order: number
  /** The page that WordPress gives to each file. */
  readonly page: string
}

interface MenuRow {
  readonly id: string
  readonly menu: string
  readonly parent: string
  readonly order: number
  readonly label: string
  readonly type: string
  readonly target: string
  readonly url: string
}

export interface Survey {
  /** The channel's own values, such as its title. */
  readonly site: Map<string, string>
  readonly authors: Map<string, Term>
  readonly terms: Map<string, Term>
  readonly posts: Map<
    string,
    { readonly title: string; readonly link: string; readonly parent: string; readonly isPublic: boolean }
  >
  readonly attachments: Map<string, Attachment>
  readonly menuRows: Array<MenuRow>
  /** The custom fields that may restrict a post, by its id, or a term's posts, by the term's taxonomy and slug. */
  readonly restrictions: Map<string, ReadonlyArray<string>>
  /** The slug of each category's parent. */
  readonly categoryParents: Map<string, string>
  /** Signs of membership plugins whose rules an export does not have. */
  readonly plugins: Set<string>
  /** What was written under Additional CSS. */
  readonly styleSheets: Array<string>
  /** The menu items that only some visitors saw. */
  readonly restrictedMenuItems: Array<string>
}

export const term = (taxonomy: string, slug: string, name: string, description = ""): Term => ({
  kind: taxonomy === "author" ? "authors" : taxonomy === "category" ? "categories" : "tags",
  name: plainText(name) || decodePath(slug),
  description: plainText(description) || undefined,
  aliases: slug === "" ? [] : [`/${taxonomy}/${decodePath(slug)}/`],
})

const noteItem = (survey: Survey, item: Node): void => {
  const [id, type, title] = [text(item, "wp:post_id"), text(item, "wp:post_type"), plainText(text(item, "title"))]
  const order = Number(text(item, "wp:menu_order"))
  const [plugin, restricting] = [membershipPlugin(item), restrictingFields(item)]
  if (plugin !== undefined) survey.plugins.add(kept(plugin))
  if (restricting.length > 0) survey.restrictions.set(kept(id), kept(restricting))
  if (type === "custom_css") survey.styleSheets.push(kept(text(item, "content:encoded")))
  if (type === "attachment") {
    const url = text(item, "wp:attachment_url") || text(item, "guid")
    const [alt = "", caption] = [meta(item, "_wp_attachment_image_alt")[0], text(item, "excerpt:encoded")]
    const attachment = kept({
      id,
      url,
      alt,
      caption,
      order,
      parent: text(item, "wp:post_parent"),
      page: text(item, "link"),
    })
    survey.attachments.set(attachment.id, attachment)
  } else if (type === "nav_menu_item") {
    const value = (name: string) => meta(item, `_menu_item_${name}`)[0] ?? ""
    const menu = children(item, "category").find(({ attributes }) => attributes.domain === "nav_menu")
    if (menu === undefined || text(item, "wp:status") !== "publish") return
    // The plugin Nav Menu Roles writes "in", or a list of roles, for those who are signed in.
    if (restricting.length > 0 || /^(?:in|a:[1-9].*)$/.test(meta(item, "_nav_menu_role")[0] ?? ""))
      return void survey.restrictedMenuItems.push(kept(id))
    survey.menuRows.push(
      kept({
        id,
        order,
        label: title,
        menu: menu.attributes.nicename ?? menu.text,
        parent: value("menu_item_parent"),
        type: value("type"),
        target: value("object_id"),
        url: value("url"),
      }),
    )
  } else if (/^(?:post|page)$/i.test(type) && !/^(?:trash|auto-draft)$/i.test(text(item, "wp:status"))) {
    survey.posts.set(
      kept(id),
      kept({
        title,
        link: text(item, "link"),
        parent: text(item, "wp:post_parent"),
        isPublic: /^publish$/i.test(text(item, "wp:status")),
      }),
    )
  }
}

const noteNode = (survey: Survey, node: Node): void => {
  const value = (name: string) => kept(text(node, `wp:${name}`))
  const restricting = node.name === "item" ? [] : restrictingFields(node)
  if (restricting.length > 0) {
    const taxonomy = value("term_taxonomy") || (node.name === "wp:tag" ? "post_tag" : "category")
    survey.restrictions.set(
      `${taxonomy}/${value("category_nicename") || value("tag_slug") || value("term_slug")}`,
      kept(restricting),
    )
  }
  if (node.name === "item") noteItem(survey, node)
  else if (node.name === "wp:author" || node.name === "wp:wp_author") {
    const login = value("author_login")
    survey.authors.set(login, term("author", login.toLowerCase(), value("author_display_name")))
  } else if (node.name === "wp:category") {
    survey.categoryParents.set(value("category_nicename"), value("category_parent"))
    const category = term("category", value("category_nicename"), value("cat_name"), value("category_description"))
    survey.terms.set(value("term_id"), category).set(`category/${decodePath(value("category_nicename"))}`, category)
  } else if (node.name === "wp:tag") {
    const tag = term("tag", value("tag_slug"), value("tag_name"), value("tag_description"))
    survey.terms.set(value("term_id"), tag).set(`tag/${decodePath(value("tag_slug"))}`, tag)
  } else survey.site.set(node.name, kept(node.text.trim()))
}

export const surveyExport = (nodes: Reading<Node>): Effect.Effect<Survey, SourceInvalid | StorageError> =>
  Stream.runFold(
    nodes,
    (): Survey => ({
      site: new Map(),
      authors: new Map(),
      terms: new Map(),
      posts: new Map(),
      attachments: new Map(),
      menuRows: [],
      restrictions: new Map(),
      categoryParents: new Map(),
      plugins: new Set(),
      styleSheets: [],
      restrictedMenuItems: [],
    }),
    (survey, node) => (noteNode(survey, node), survey),
  )

export const siteAddress = ({ site }: Survey): string | undefined => site.get("wp:base_blog_url") || site.get("link")

/** Nothing for an address such as `/?p=12`, which says only that the post has none yet. */
export const pathOf = (site: OldSite, link: string): string | undefined => {
  const [path, rest] = splitLink(site.inside(link) ?? URL.parse(link)?.pathname ?? "/")
  return path === "/" || rest.startsWith("?") ? undefined : decodePath(path)
}

/** The post's parent, unless that is missing or descends from it. */
export const parentOf = ({ posts }: Survey, id: string): string | undefined => {
  const parent = posts.get(id)?.parent ?? ""
  let ancestor: string | undefined = parent
  for (let depth = 0; ancestor !== undefined && depth <= limits.nestingDepth; depth++)
    ancestor = posts.get(ancestor)?.parent
  return ancestor === undefined && posts.has(parent) ? parent : undefined
}

/** `first` and its ancestors. The depth is limited, since an export's parents may form a loop. */
const lineage = (first: string, parent: (id: string) => string | undefined): Array<string> => {
  const ids = [first]
  for (let id = parent(first); id && ids.length <= limits.nestingDepth; id = parent(id)) ids.push(id)
  return ids
}

/** Plugins pass a restriction on from a page to its children, and from a category to its posts and subcategories. */
export const inheritedHolds = (
  { posts, restrictions, categoryParents, plugins }: Survey,
  item: Node,
): Array<string> => {
  const terms = categoriesOf(item)
  const ofTerms = terms.flatMap(({ domain, nicename }) =>
    lineage(nicename, (slug) => (domain === "category" ? categoryParents.get(slug) : undefined)).flatMap(
      (slug) => restrictions.get(`${domain}/${slug}`) ?? [],
    ),
  )
  const [own = [], ...above] = lineage(text(item, "wp:post_id"), (id) => posts.get(id)?.parent).map(
    (id) => restrictions.get(id) ?? [],
  )
  const [plugin] = plugins
  return [
    ...own.map((key) => `Its custom field ${key} may restrict who reads it.`),
    ...above.flat().map((key) => `The custom field ${key} of a page above it may restrict who reads it.`),
    ...ofTerms.map((key) => `The custom field ${key} of its category or tag may restrict who reads it.`),
    ...terms.flatMap(({ domain, nicename }) =>
      restricts(domain, nicename) ? `Its taxonomy ${domain} may restrict who reads it.` : [],
    ),
    ...(plugin === undefined
      ? []
      : [`The site had a membership plugin (${plugin}), and the export does not say what it restricted.`]),
  ]
}

/** An export does not say where its theme showed each menu, so that is guessed from the menu's name. */
const menuIdsFor = (names: ReadonlyArray<string>): ((name: string) => string) => {
  const main = names.length === 1 ? names[0] : names.find((name) => /main|primary|header|top|nav/i.test(name))
  const footer = names.find((name) => name !== main && /footer/i.test(name))
  return (name) => (name === main ? "main" : name === footer ? "footer" : name)
}

export const menusOf = (survey: Survey, site: OldSite): Array<Item> => {
  const items: Array<Item> = survey.restrictedMenuItems.map((id) =>
    leftOut(`menu item ${id}`, "Only some visitors saw it."),
  )
  const bySlug = Map.groupBy(survey.terms.values(), idOfTerm)
  const target = (row: MenuRow): { readonly label?: string | undefined; readonly url?: string | undefined } => {
    if (row.type === "custom") return { label: row.url, url: site.inside(row.url) ?? row.url }
    const term = row.type === "taxonomy" ? survey.terms.get(row.target) : undefined
    if (term !== undefined) {
      items.push(...termItems(term))
      // Only its old address, which redirects, tells `F*` from `F`.
      const sharesSlug = bySlug.get(idOfTerm(term))?.some(({ name }) => name !== term.name)
      return { label: term.name, url: (sharesSlug && term.aliases?.[0]) || `/${idOfTerm(term)}` }
    }
    const post = row.type === "taxonomy" ? undefined : survey.posts.get(row.target)
    return { label: post?.title, url: post?.isPublic ? (pathOf(site, post.link) ?? site.inside(post.link)) : undefined }
  }
  const menus = Map.groupBy(
    survey.menuRows.toSorted((a, b) => a.order - b.order),
    (row) => row.menu,
  )
  const menuId = menuIdsFor([...menus.keys()])
  for (const [name, rows] of menus) {
    // The order is the reading order, so a parent comes before its children.
    const depths = new Map<string, number>()
    const links = rows.flatMap((row) => {
      const { label = "", url } = target(row)
      const depth = depths.get(row.parent) ?? 0
      depths.set(row.id, url ? depth + 1 : depth)
      if (!url)
        items.push(
          leftOut(`menu "${name}"`, `Item ${row.id} leads to something that is not published or not in the export.`),
        )
      return url ? { label: row.label || label, url, depth } : []
    })
    items.push(...menu(menuId(name), links))
    if (!["main", "footer"].includes(menuId(name))) {
      items.push(leftOut(`menu "${name}"`, 'It was imported, but themes show only the menus "main" and "footer".'))
    }
  }
  return items
}

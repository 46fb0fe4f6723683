/** Markdown has no captions, so a picture with one is a `<figure>`, as the importers write it. */
import type { Mark, Node } from "prosemirror-model"
import { escapeText } from "../../../../../src/lib/site/markup/Escaping.ts"
import { marks, markTags, nodes, schema } from "./schema.ts"
import { markdown } from "./tokens.ts"

const unescaped = (html: string): string => html.replace(/&#?\w+;/g, markdown.utils.unescapeAll)

const titleOf = (title: string): string => title && ` title="${escapeText(title)}"`

const inMark = (html: string, { type, attrs }: Mark): string =>
  type === marks.link
    ? `<a href="${escapeText(attrs.href)}"${titleOf(attrs.title)}>${html}</a>`
    : `<${markTags[type.name]}>${html}</${markTags[type.name]}>`

export const figureHtml = ({ attrs: { src, alt, title }, firstChild }: Node): string => {
  const caption = firstChild!.children.map((text) => text.marks.reduceRight(inMark, escapeText(text.text!))).join("")
  const image = `<img src="${escapeText(src)}" alt="${escapeText(alt)}"${titleOf(title)}>`
  return `<figure>${image}<figcaption>${caption}</figcaption></figure>`.replace(/[\r\n]/g, " ")
}

const captionOf = (html: string): Node | undefined => {
  const texts: Array<Node> = []
  let open: ReadonlyArray<Mark> = []
  for (const piece of html.match(/<[^>]*>?|[^<]+/g) ?? []) {
    const [, href, title = ""] = /^<a href="([^"]*)"(?: title="([^"]*)")?>$/.exec(piece) ?? []
    const tag = /^<\/?(\w+)>$/.exec(piece)?.[1]
    const type = Object.values(marks).find(({ name }) => tag && (name === "link" ? "a" : markTags[name]) === tag)
    if (href !== undefined) open = marks.link.create({ href: unescaped(href), title: unescaped(title) }).addToSet(open)
    else if (type) open = piece[1] === "/" ? type.removeFromSet(open) : type.create().addToSet(open)
    else if (piece.startsWith("<")) return undefined
    else texts.push(schema.text(unescaped(piece), open))
  }
  return nodes.caption.create(null, texts)
}

const plainFigure =
  /^<figure>\s*<img src="([^"]*)" alt="([^"]*)"(?: title="([^"]*)")? ?\/?>\s*<figcaption>(.+)<\/figcaption>\s*<\/figure>$/

/** Undefined if the HTML says anything that the editor would not write back. */
export const figureOf = (html: string): Node | undefined => {
  const [, src, alt = "", title = "", inside = ""] = plainFigure.exec(html) ?? []
  const caption = src === undefined ? undefined : captionOf(inside)
  return caption && nodes.figure.create({ src: unescaped(src!), alt: unescaped(alt), title: unescaped(title) }, caption)
}

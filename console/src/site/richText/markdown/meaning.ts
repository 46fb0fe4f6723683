/** What a node says to a reader, as a text to compare. It leaves out spelling, and whatever Markdown cannot hold. */
import type { Mark, Node } from "prosemirror-model"
import { ownHeadingId } from "../../../../../src/lib/site/markup/Dialect.ts"
import { marks, nodes } from "./schema.ts"
import { isSpacing, literalMark, type Span, spansOf } from "./spans.ts"

const shows = (node: Node): boolean =>
  node.isText ? literalMark(node) !== undefined || /[^ \t]/.test(node.text!) : node.type !== nodes.lineBreak

/** Nothing is written for it. A writer passes through many, such as the empty paragraph after Enter. */
export const isBlank = (node: Node): boolean =>
  node.type === nodes.sourceBlock
    ? !/\S/.test(node.textContent)
    : node.type === nodes.paragraph && !node.children.some(shows)

const ofMark = ({ type, attrs }: Mark): string =>
  type === marks.link ? JSON.stringify([attrs.href, attrs.title]) : type.name

const ofPicture = ({ attrs }: Node): string => JSON.stringify([attrs.src, attrs.alt.replace(/\s+/g, " "), attrs.title])

const ofSpan = (span: Span): string => {
  if (span.kind === "break") return "\n"
  if (span.kind !== "leaf") return span.text
  return `\0${span.node.type === nodes.image ? ofPicture(span.node) : span.node.attrs.label}\0`
}

const endOfStyle = new RegExp(`${"\u0001".repeat(2)}$`)

export const meaningOfLine = (textblock: Node): string => {
  let [meaning, style] = ["", ""]
  for (const span of spansOf(textblock)) {
    const literal = span.kind === "literal" ? literalMark(span.node)!.type.name : ""
    const next = isSpacing(span) ? "" : span.marks.map(ofMark).join() + literal
    meaning += (next === style ? "" : `\u0001${next}\u0001`) + ofSpan(span)
    style = next
  }
  return meaning
}

export const meaningOfAll = (blocks: ReadonlyArray<Node>): string =>
  blocks
    .filter((block) => !isBlank(block))
    .map((block) => `\u0002${meaningOf(block)}\u0003`)
    .join("")

/** The page takes an id from the end of a heading, even if it was typed as text. */
const ofHeading = (heading: Node): string => {
  const line = meaningOfLine(heading)
  const typed = heading.attrs.id === null ? ownHeadingId.exec(line) : null
  const words = line.slice(0, typed?.index).trimEnd().replace(endOfStyle, "")
  return `\0heading ${heading.attrs.level} ${heading.attrs.id ?? typed?.[1]} ${words}`
}

const workOut = (node: Node): string => {
  const { type, attrs } = node
  switch (type) {
    case nodes.paragraph:
      return meaningOfLine(node)
    case nodes.heading:
      return ofHeading(node)
    case nodes.figure:
      return `\0${ofPicture(node)}\0${node.textContent.trim() && `\n\n${meaningOfLine(node.firstChild!)}`}`
    case nodes.codeBlock:
      return `\0code ${attrs.language}\n${node.textContent}`
    case nodes.sourceBlock:
      return `\0source ${node.textContent.trim()}`
    case nodes.embed:
      return `\0source ${attrs.html}`
    case nodes.table:
      return `\0table ${node.firstChild!.children.map((cell) => cell.attrs.align).join()}${meaningOfAll(node.children)}`
    case nodes.cell:
    case nodes.headerCell:
      return meaningOf(node.firstChild!)
    default:
      return `\0${type.name} ${attrs.start ?? attrs.checked ?? attrs.label ?? ""}${meaningOfAll(node.children)}`
  }
}

const meanings = new WeakMap<Node, string>()

export const meaningOf = (node: Node): string => {
  if (!meanings.has(node)) meanings.set(node, workOut(node))
  return meanings.get(node)!
}

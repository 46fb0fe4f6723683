/**
 * From a line of rich text to Markdown. Whether an asterisk marks emphasis depends on all that is around it, so each
 * spelling is read back, and the plainest that means the same is kept.
 */
import type { Attrs, Mark, Node } from "prosemirror-model"
import { meaningOfLine } from "./meaning.ts"
import { aroundAddresses, atLineStart, codeSpan, destinationOf, escaped, everySpecial, special } from "./escapes.ts"
import { readInline } from "./readInline.ts"
import { marks, markTags, nodes } from "./schema.ts"
import { literalMark, type Span, spansOf } from "./spans.ts"
import { type Definitions, markdown, tokenize } from "./tokens.ts"

/** As the source had it; with asterisks and inline links only; with HTML tags, which mean the same anywhere. */
const spellings = ["own", "plain", "html"] as const

interface Style {
  readonly spelling: (typeof spellings)[number]
  /** In a heading or a table's cell. */
  readonly oneLine: boolean
  readonly definitions: Definitions
}

/** What follows the text of a link or picture: its label, if that still leads to the same place, or else its address. */
const target = (
  text: string,
  url: string,
  { title, label, suffix }: Attrs,
  { spelling, definitions }: Style,
): string => {
  const { normalizeReference } = markdown.utils
  const defined = label === null ? undefined : definitions.links[normalizeReference(label)]
  if (!defined || defined.href !== url || defined.title !== title) return destinationOf(url, title)
  return spelling === "own" && normalizeReference(text) === normalizeReference(label) ? suffix : `[${label}]`
}

const leafOf = ({ type, attrs }: Node, style: Style): string => {
  if (type === nodes.footnoteMark) return `[^${attrs.label}]`
  const alt = escaped(attrs.alt.replace(/\s+/g, " "), style.spelling === "html" ? everySpecial : special)
  return `![${alt}]${target(alt, attrs.src, attrs, style)}`
}

const inMark = (inside: string, { type, attrs }: Mark, style: Style): string => {
  if (type === marks.link) return `[${inside}]${target(inside, attrs.href, attrs, style)}`
  if (style.spelling === "html") return `<${markTags[type.name]}>${inside}</${markTags[type.name]}>`
  const delimiter: string = style.spelling === "own" ? attrs.delimiter : type.create().attrs.delimiter
  return delimiter + inside + delimiter
}

/** Keeps the end of one piece and the start of the next from making a picture, a note, a link or a tag. */
const joined = (before: string, piece: string, isWord: boolean, afterWord: boolean): string => {
  if (afterWord && /^(?:[!^]\[|<[^ \n]|~~)/.test(before.slice(-1) + piece.slice(0, 2))) {
    return `${before.replace(/(?<!\\)((?:\\\\)*)(.)$/, "$1\\$2")}${piece}`
  }
  return isWord && !afterWord && before.endsWith("]") && /^[(:]/.test(piece) ? `${before}\\${piece}` : before + piece
}

const spell = (spans: ReadonlyArray<Span>, style: Style): string => {
  const lastShown = spans.findLastIndex(({ kind }) => kind !== "break")
  const breaksLine = (index: number): boolean =>
    !style.oneLine &&
    (spans[index]!.kind === "wrap" || (spans[index]!.kind === "break" && index < lastShown && style.spelling === "own"))

  const bare = (index: number): string => {
    const { kind, text, node, marks: around } = spans[index]!
    if (kind === "leaf") return leafOf(node, style)
    if (kind === "literal")
      return literalMark(node)!.type === marks.code ? codeSpan(text) : style.oneLine ? text.replaceAll("\n", " ") : text
    if (kind === "break") return breaksLine(index) ? "\\\n" : "<br>"
    if (kind !== "word") return breaksLine(index) ? "\n" : text
    const word =
      style.spelling === "html"
        ? escaped(text, everySpecial)
        : marks.link.isInSet(around)
          ? escaped(text)
          : aroundAddresses(text)
    return !style.oneLine && (index === 0 || breaksLine(index - 1)) ? atLineStart(word) : word
  }

  /** The mark that reaches furthest goes outermost. */
  const range = (from: number, to: number, open: ReadonlyArray<Mark>): string => {
    let [written, afterWord] = ["", false]
    for (let index = from; index < to;) {
      const span = spans[index]!
      const reach = (mark: Mark): number => {
        let end = index
        while (end < to && mark.isInSet(spans[end]!.marks)) end++
        return end
      }
      const [mark] = span.marks.filter((one) => !one.isInSet(open)).toSorted((a, b) => reach(b) - reach(a))
      const end = mark ? reach(mark) : index + 1
      const isAngled =
        mark?.attrs.angled && style.spelling === "own" && end === index + 1 && span.marks.length === open.length + 1
      const piece = !mark
        ? bare(index)
        : isAngled && [span.text, `mailto:${span.text}`].includes(mark.attrs.href)
          ? `<${span.text}>`
          : inMark(range(index, end, [...open, mark]), mark, style)
      const isWord = !mark && span.kind === "word"
      written = joined(written, piece, isWord, afterWord)
      ;[index, afterWord] = [end, isWord]
    }
    return written
  }
  return range(0, spans.length, [])
}

export const writeInline = (textblock: Node, oneLine: boolean, definitions: Definitions): string => {
  const spans = spansOf(textblock)
  const meaning = meaningOfLine(textblock)
  const readsBack = (text: string): boolean => {
    const { tokens, inlineNotes } = tokenize(text, definitions, "parseInline")
    return meaningOfLine(nodes.paragraph.create(null, readInline(tokens[0]!.children!, inlineNotes))) === meaning
  }
  const tries = spellings.values().map((spelling) => spell(spans, { spelling, oneLine, definitions }))
  // Source that is half typed reads back as something else, however the rest is spelled.
  return tries.find(readsBack) ?? spell(spans, { spelling: "own", oneLine, definitions })
}

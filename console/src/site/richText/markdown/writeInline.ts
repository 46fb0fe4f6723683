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

interface Piece {
  readonly text: string
  readonly isWord: boolean
}

/** Keeps a word from making a picture, a note, a link or a tag together with the piece before or after it. */
const keptApart = ({ text, isWord }: Piece, index: number, pieces: ReadonlyArray<Piece>): string => {
  if (!isWord) return text
  const [before, after] = [pieces[index - 1], pieces[index + 1]]
  const joinsNext = /^(?:[!^]\[|<[^ \n]|~~)/.test(text.slice(-1) + (after?.text.slice(0, 2) ?? ""))
  const word = joinsNext ? text.replace(/(?<!\\)((?:\\\\)*)(.)$/, "$1\\$2") : text
  return before?.text.endsWith("]") && /^[(:]/.test(word) ? `\\${word}` : word
}

const wordOf = ({ text, marks: around }: Span, { spelling }: Style): string => {
  if (spelling === "html") return escaped(text, everySpecial)
  return marks.link.isInSet(around) ? escaped(text) : aroundAddresses(text)
}

/** A link such as `<https://example.org>`, for as long as its text is its address. */
const isAngled = ({ attrs }: Mark, { text, marks: around }: Span, open: ReadonlyArray<Mark>): boolean =>
  attrs.angled && around.length === open.length + 1 && [text, `mailto:${text}`].includes(attrs.href)

const spell = (spans: ReadonlyArray<Span>, style: Style): string => {
  const lastShown = spans.findLastIndex(({ kind }) => kind !== "break")
  const endsLine = (index: number): boolean => {
    const { kind } = spans[index]!
    return !style.oneLine && (kind === "wrap" || (kind === "break" && index < lastShown && style.spelling === "own"))
  }

  const unmarked = (index: number): string => {
    const span = spans[index]!
    switch (span.kind) {
      case "leaf":
        return leafOf(span.node, style)
      case "literal":
        if (literalMark(span.node)!.type === marks.code) return codeSpan(span.text)
        return style.oneLine ? span.text.replaceAll("\n", " ") : span.text
      case "break":
        return endsLine(index) ? "\\\n" : "<br>"
      case "word":
        return !style.oneLine && (index === 0 || endsLine(index - 1))
          ? atLineStart(wordOf(span, style))
          : wordOf(span, style)
      default:
        return endsLine(index) ? "\n" : span.text
    }
  }

  const range = (from: number, to: number, open: ReadonlyArray<Mark>): string => {
    const pieces: Array<Piece> = []
    for (let index = from, end; index < to; index = end) {
      const span = spans[index]!
      const reach = (mark: Mark): number => {
        let last = index
        while (last < to && mark.isInSet(spans[last]!.marks)) last++
        return last
      }
      // The mark that reaches furthest goes outermost.
      const [mark] = span.marks.filter((one) => !one.isInSet(open)).toSorted((a, b) => reach(b) - reach(a))
      end = mark ? reach(mark) : index + 1
      if (mark === undefined) pieces.push({ text: unmarked(index), isWord: span.kind === "word" })
      else if (style.spelling === "own" && end === index + 1 && isAngled(mark, span, open))
        pieces.push({ text: `<${span.text}>`, isWord: false })
      else pieces.push({ text: inMark(range(index, end, [...open, mark]), mark, style), isWord: false })
    }
    return pieces.map(keptApart).join("")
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

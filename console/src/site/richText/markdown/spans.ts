/** A line of rich text as Markdown can hold it: with no space at its ends, nor emphasis that ends in a space. */
import { Mark, type Node } from "prosemirror-model"
import { marks, nodes } from "./schema.ts"

export interface Span {
  /** A `wrap` is a space that is written as a line end. A `literal` is code or source. */
  readonly kind: "word" | "literal" | "leaf" | "space" | "wrap" | "break"
  readonly text: string
  /** Those that are written around it. */
  readonly marks: ReadonlyArray<Mark>
  readonly node: Node
}

export const isSpacing = ({ kind }: Span): boolean => kind === "space" || kind === "wrap" || kind === "break"

const enclosing = new Set([marks.link, marks.strong, marks.emphasis, marks.strike])

export const literalMark = (node: Node): Mark | undefined => node.marks.find(({ type }) => type.spec.code)

const split = (node: Node): Array<Span> => {
  const span = (kind: Span["kind"], text = ""): Span => ({
    kind,
    text,
    node,
    marks: node.marks.filter(({ type }) => enclosing.has(type)),
  })
  if (node.text === undefined) return [span(node.type === nodes.lineBreak ? "break" : "leaf")]
  if (literalMark(node)) return [span("literal", node.text)]
  const spacing = marks.wrap.isInSet(node.marks) ? "wrap" : "space"
  return node.text.match(/[ \t]+|[^ \t]+/g)!.map((text) => span(/^[ \t]/.test(text) ? spacing : "word", text))
}

const continues = (span: Span, next: Span): boolean =>
  span.kind === next.kind &&
  (span.kind === "word" || span.kind === "literal") &&
  literalMark(span.node)?.type === literalMark(next.node)?.type &&
  Mark.sameSet(span.marks, next.marks)

/** Markdown drops the spaces around a line end. */
const between = (before: Span | undefined, spacing: ReadonlyArray<Span>, after: Span | undefined): Array<Span> => {
  const breaks = spacing.filter(({ kind }) => kind === "break")
  const wrap = spacing.find(({ kind }) => kind === "wrap")
  const kept = breaks.length > 0 || !before || !after ? breaks : wrap ? [{ ...wrap, text: " " }] : spacing
  const spans = (mark: Mark) => mark.isInSet(before?.marks ?? []) && mark.isInSet(after?.marks ?? [])
  const touches = (mark: Mark) => mark.isInSet(before?.marks ?? []) || mark.isInSet(after?.marks ?? [])
  return kept.map((span) => ({
    ...span,
    marks: span.marks.filter((mark) => (mark.type === marks.link ? touches : spans)(mark)),
  }))
}

export const spansOf = (textblock: Node): ReadonlyArray<Span> => {
  const spans: Array<Span> = []
  let spacing: Array<Span> = []
  for (const span of textblock.children.flatMap(split)) {
    const last = spans.at(-1)
    if (isSpacing(span)) {
      spacing.push(span)
    } else if (last && spacing.length === 0 && continues(last, span)) {
      spans[spans.length - 1] = { ...last, text: last.text + span.text }
    } else {
      if (spacing.length > 0) spans.push(...between(last, spacing, span))
      spans.push(span)
      spacing = []
    }
  }
  return spans.length === 0 ? [] : [...spans, ...between(spans.at(-1), spacing, undefined)]
}

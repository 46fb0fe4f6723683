/** The new text of a block that was edited, as near to its old text as it can be. */
import type { Node } from "prosemirror-model"
import { meaningOfAll } from "./meaning.ts"
import { patched } from "./patch.ts"
import { lastLineEnd, read } from "./read.ts"
import { isList, nodes } from "./schema.ts"
import { type Definitions, lineStartsOf, tokenizeBlocks } from "./tokens.ts"
import { writerFor } from "./write.ts"

export interface Written {
  readonly node: Node
  readonly text: string
}

/** Which item of a list, or row of a table, is the only one that was edited. */
const editedPart = (old: Node, node: Node): number | undefined => {
  if (!(isList(node) || node.type === nodes.table) || !node.sameMarkup(old) || node.childCount !== old.childCount)
    return undefined
  const index = node.children.findIndex((child, at) => child !== old.child(at))
  return node.children.findLastIndex((child, at) => child !== old.child(at)) === index && index >= 0 ? index : undefined
}

const partStarts = (text: string): Array<number> => {
  const lineStarts = lineStartsOf(text)
  return tokenizeBlocks(text)
    .tokens.filter(
      ({ type, level }) => (type === "list_item_open" && level === 1) || (type === "tr_open" && level === 2),
    )
    .map(({ map }) => lineStarts[map![0]]!)
}

const blankAtAnEnd = /^[ \t]*[\r\n]|[\r\n][ \t]*$/

/** `last` is the block before this edit, and `first` as it was opened. With neither, it is written afresh. */
export type Rewriter = (node: Node, last?: Written, first?: Written) => string

export const rewriterFor = (definitions: Definitions, lineEnd: string): Rewriter => {
  const write = writerFor(definitions)
  const withLineEnds = (text: string): string => text.replaceAll("\n", lineEnd)
  const blocksOf = (text: string): Array<Node> => read(text, definitions).blocks.map((block) => block.node)

  const whole: Rewriter = (node, last, first) => {
    const fresh = write(node)
    let meaning: string | undefined
    const fits = (text: string) =>
      !blankAtAnEnd.test(text) && meaningOfAll(blocksOf(text)) === (meaning ??= meaningOfAll(blocksOf(fresh)))
    for (const old of [first, last].filter((block) => block !== undefined)) {
      const stale = write(old.node)
      // It has no spelling of its own to keep.
      if (withLineEnds(stale) === old.text) continue
      const text = stale === fresh ? old.text : patched(old.text, stale, fresh, lineEnd).find(fits)
      if (text !== undefined) return text
    }
    return withLineEnds(fresh)
  }

  /** So that a key costs little in a long list or table, the part is rewritten in a short one of it and its neighbours. */
  const onePart = (node: Node, { node: old, text }: Written): string | undefined => {
    const index = editedPart(old, node)
    // A table's header stays with it.
    const kept = node.type === nodes.table ? 1 : 0
    if (index === undefined || index < kept || node.childCount <= 3 + kept) return undefined
    const starts = partStarts(text)
    if (starts.length !== node.childCount) return undefined
    const endOf = (part: number) => lastLineEnd(text, starts[part + 1] ?? text.length)
    const [first, from, to] = [Math.max(index - 1, kept), starts[index]!, endOf(index)]
    const before = text.slice(0, starts[kept]) + text.slice(starts[first], from)
    const after = text.slice(to, endOf(index + 1))
    const excerpt = before + text.slice(from, to) + after
    const [short] = blocksOf(excerpt)
    const edited = short!.copy(short!.content.replaceChild(kept + index - first, node.child(index)))
    const result = whole(edited, { node: short!, text: excerpt })
    if (!result.startsWith(before) || !result.slice(before.length).endsWith(after)) return undefined
    return text.slice(0, from) + result.slice(before.length, result.length - after.length) + text.slice(to)
  }

  return (node, last, first) => (last && onePart(node, last)) ?? whole(node, last, first)
}

/** Brings the editor's document to another by the smallest steps, so that the cursor and the undo history keep their places. */
import type { Node } from "prosemirror-model"
import { Selection, TextSelection, type Transaction } from "prosemirror-state"
import { ReplaceStep, StepMap } from "prosemirror-transform"
import { isBlank, meaningOf, meaningOfAll } from "./meaning.ts"
import { changedRuns } from "./runs.ts"
import { marks, nodes } from "./schema.ts"

interface Placed {
  readonly node: Node
  readonly from: number
  readonly to: number
}

/** A word, a leaf, or the start or end of a node. */
interface Piece {
  readonly key: string
  readonly from: number
  readonly to: number
}

/** Blank blocks are only on the screen, so another text says nothing of them, and they stay. */
const blocksOf = (doc: Node): Array<Placed> => {
  const blocks: Array<Placed> = []
  doc.forEach((node, from) => isBlank(node) || blocks.push({ node, from, to: from + node.nodeSize }))
  return blocks
}

const markupOf = ({ type, attrs, marks: own }: Node): string => `\0${type.name}${JSON.stringify([attrs, own])}`

const piecesOf = (node: Node, from: number, next?: Node | null): Array<Piece> => {
  const markup = markupOf(node)
  if (node.isLeaf && !node.isText) return [{ key: markup, from, to: from + 1 }]
  if (node.text !== undefined) {
    // A space that was typed at the end of a line is not in the text either.
    const endsLine = next === null || (next && (next.type === nodes.lineBreak || marks.wrap.isInSet(next.marks)))
    return Array.from((endsLine ? node.text.replace(/ $/, "") : node.text).matchAll(/[\p{L}\p{N}]+|[^]/gu), (word) => ({
      key: word[0] + markup,
      from: from + word.index,
      to: from + word.index + word[0].length,
    }))
  }
  const inside: Array<Array<Piece>> = []
  node.forEach((child, offset, index) => {
    inside.push(piecesOf(child, from + 1 + offset, node.type.spec.code ? undefined : node.maybeChild(index + 1)))
  })
  const to = from + node.nodeSize
  return [{ key: markup, from, to: from + 1 }, ...inside.flat(), { key: `\0/${node.type.name}`, from: to - 1, to }]
}

/** In positions of the two documents. */
const changesWithin = (old: ReadonlyArray<Placed>, next: ReadonlyArray<Placed>) => {
  const [before, after] = [old, next].map((blocks) => blocks.flatMap(({ node, from }) => piecesOf(node, from))) as [
    Array<Piece>,
    Array<Piece>,
  ]
  const span = (pieces: ReadonlyArray<Piece>, from: number, to: number): [number, number] => {
    const start = from < to || from === 0 ? pieces[from]!.from : pieces[from - 1]!.to
    return [start, from < to ? pieces[to - 1]!.to : start]
  }
  return changedRuns(before, after, (a, b) => a.key === b.key).map(({ from, to, newFrom, newTo }) => ({
    old: span(before, from, to),
    next: span(after, newFrom, newTo),
  }))
}

const replaceBlocks = (
  tr: Transaction,
  old: ReadonlyArray<Placed>,
  next: ReadonlyArray<Placed>,
  target: Node,
): void => {
  const [from, to] = [old[0]!.from, old.at(-1)!.to]
  const changes = changesWithin(old, next)
  const steps = changes.toReversed().map((change) => new ReplaceStep(...change.old, target.slice(...change.next)))
  const after = tr.doc.content.size - to
  const result = steps.reduce<Node | null>((doc, step) => doc && step.apply(doc).doc, tr.doc)
  const blocks = next.map(({ node }) => node)
  if (result && meaningOfAll(result.content.cut(from, result.content.size - after).content) === meaningOfAll(blocks)) {
    for (const step of steps) tr.step(step)
    return
  }
  // Some changes, such as putting blocks in a list, cannot be made a piece at a time.
  const { anchor, head } = tr.selection
  tr.replaceWith(from, to, blocks)
  if (head < from || head > to) return
  const moves = new StepMap(changes.flatMap(({ old: [a, b], next: [c, d] }) => [a, b - a, d - c]))
  const place = (pos: number) => tr.doc.resolve(Math.min(moves.map(pos, -1), tr.doc.content.size))
  tr.setSelection(TextSelection.between(place(anchor), place(head)))
}

export const applyDifference = (tr: Transaction, target: Node): Transaction => {
  const [old, next] = [blocksOf(tr.doc), blocksOf(target)]
  if (old.length === 0 || next.length === 0) {
    if (old.length + next.length === 0) return tr
    return tr.replaceWith(0, tr.doc.content.size, target.content).setSelection(Selection.atEnd(tr.doc))
  }
  const isSame = (a: Placed, b: Placed) => a.node.eq(b.node) || meaningOf(a.node) === meaningOf(b.node)
  for (const { from, to, newFrom, newTo } of changedRuns(old, next, isSame).toReversed()) {
    const [removed, added] = [old.slice(from, to), next.slice(newFrom, newTo)]
    if (removed.length > 0 && added.length > 0) replaceBlocks(tr, removed, added, target)
    else if (added.length > 0)
      tr.insert(
        old[from]?.from ?? old.at(-1)!.to,
        added.map(({ node }) => node),
      )
    else for (const block of removed.toReversed()) tr.delete(block.from, block.to)
  }
  return tr
}

/** After each edit, brings the blocks that it touched into the shape that the page will give them. */
import type { Node } from "prosemirror-model"
import { Plugin, type Transaction } from "prosemirror-state"
import { isList, marks, nodes } from "./markdown/schema.ts"
import { markdown } from "./markdown/tokens.ts"
import { tidyTable } from "./tables.ts"

/** Set on a transaction that brings in a change from outside. */
export const fromOutside = "fromOutside"

/** A cursor cannot simply go on typing after these. */
const closed = new Set([nodes.codeBlock, nodes.sourceBlock, nodes.table, nodes.figure, nodes.embed, nodes.rule])

export const endWithParagraph = (doc: Node): Node =>
  closed.has(doc.lastChild!.type) ? doc.copy(doc.content.addToEnd(nodes.paragraph.create())) : doc

const markAddresses = (tr: Transaction, textblock: Node, start: number): void => {
  const [wanted, marked]: [Array<readonly [number, number]>, Array<readonly [number, number]>] = [[], []]
  let plain = ""
  textblock.forEach((node, offset) => {
    const mayLink = node.isText && !node.marks.some(({ type }) => type === marks.link || type.spec.code)
    plain += mayLink ? node.text : " ".repeat(node.nodeSize)
    if (marks.bareLink.isInSet(node.marks)) marked.push([offset, offset + node.nodeSize])
  })
  for (const { index, lastIndex } of (plain.includes(":") && markdown.linkify.match(plain)) || [])
    wanted.push([index, lastIndex])
  if (wanted.join() === marked.join()) return
  tr.removeMark(start, start + textblock.content.size, marks.bareLink)
  for (const [from, to] of wanted) tr.addMark(start + from, start + to, marks.bareLink.create())
}

export const tidy: Plugin = new Plugin({
  appendTransaction: (transactions, old, { doc, tr, storedMarks }) => {
    const start = old.doc === doc ? null : old.doc.content.findDiffStart(doc.content)
    if (start === null) return null
    const end = Math.max(start, old.doc.content.findDiffEnd(doc.content)!.b)
    const joins: Array<number> = []
    if (!transactions.some((transaction) => transaction.getMeta(fromOutside))) {
      doc.nodesBetween(Math.max(start - 1, 0), Math.min(end + 1, doc.content.size), (node, pos, parent, index) => {
        if (node.type === nodes.table) tidyTable(tr, node, pos)
        if (node.isTextblock && node.type.allowsMarkType(marks.bareLink)) markAddresses(tr, node, pos + 1)
        const before = parent!.maybeChild(index - 1)
        const isNewMeeting = pos >= start - 2 && pos <= end + 2
        if (isNewMeeting && isList(node) && before?.type === node.type && before.attrs.marker === node.attrs.marker)
          joins.push(pos)
        return !node.isTextblock
      })
    }
    for (const pos of joins.toReversed()) tr.join(pos)
    if (closed.has(doc.lastChild!.type)) tr.insert(tr.doc.content.size, nodes.paragraph.create())
    return tr.docChanged ? tr.setStoredMarks(storedMarks) : null
  },
})

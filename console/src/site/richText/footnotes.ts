/** A footnote is a mark in the text and a block at the end, with one label. */
import { Fragment, type Node, type NodeType, Slice } from "prosemirror-model"
import { type Command, type EditorState, NodeSelection, Selection } from "prosemirror-state"
import { around, type Found } from "./commands.ts"
import { isBlank } from "./markdown/meaning.ts"
import { nodes } from "./markdown/schema.ts"

const allOf = (doc: Node | Fragment, ...types: ReadonlyArray<NodeType>): Array<Found> => {
  const found: Array<Found> = []
  doc.descendants((node, pos) => {
    if (types.includes(node.type)) found.push({ node, pos })
  })
  return found
}

/** Numbers that no footnote has, nor any text that a new footnote would turn into a mark. */
export function* freeLabels(doc: Node): Generator<string, never> {
  const taken = new Set(allOf(doc, nodes.footnote, nodes.footnoteMark).map(({ node }) => node.attrs.label))
  const { textContent } = doc
  for (let number = 1; ; number++) {
    if (!taken.has(String(number)) && !textContent.includes(`[^${number}]`)) yield String(number)
  }
}

export const insertFootnote: Command = (state, dispatch) => {
  const { doc, selection, tr } = state
  if (!selection.$to.parent.type.contentMatch.matchType(nodes.footnoteMark)) return false
  const label = freeLabels(doc).next().value
  tr.insert(selection.to, nodes.footnoteMark.create({ label }))
  const last = tr.doc.lastChild!
  const end = tr.doc.content.size - (isBlank(last) ? last.nodeSize : 0)
  tr.insert(end, nodes.footnote.createAndFill({ label })!)
  dispatch?.(tr.setSelection(Selection.near(tr.doc.resolve(end))).scrollIntoView())
  return true
}

/** The mark that is selected, or the footnote that the cursor is in. */
export const footnoteAt = ({ selection }: EditorState): Found | undefined =>
  selection instanceof NodeSelection && selection.node.type === nodes.footnoteMark
    ? { node: selection.node, pos: selection.from }
    : around(selection.$from, nodes.footnote)

const partsOf = (state: EditorState): Array<Found> => {
  const label = footnoteAt(state)?.node.attrs.label
  if (label === undefined) return []
  return allOf(state.doc, nodes.footnote, nodes.footnoteMark).filter(({ node }) => node.attrs.label === label)
}

/** From a mark to its footnote, or back. */
export const followFootnote: Command = (state, dispatch) => {
  const other = partsOf(state).find(({ node }) => node.type !== footnoteAt(state)!.node.type)
  if (other === undefined) return false
  dispatch?.(
    state.tr.setSelection(Selection.near(state.doc.resolve(other.pos + other.node.nodeSize), -1)).scrollIntoView(),
  )
  return true
}

export const removeFootnote: Command = (state, dispatch) => {
  const { tr } = state
  for (const { node, pos } of partsOf(state)) tr.delete(tr.mapping.map(pos), tr.mapping.map(pos + node.nodeSize))
  dispatch?.(tr)
  return tr.docChanged
}

/** Gives pasted footnotes other labels where the text has their own, since the page would show only one of each. */
export const relabelled = (slice: Slice, { doc, selection }: EditorState): Slice => {
  const pasted = allOf(slice.content, nodes.footnote, nodes.footnoteMark).map(({ node }) => node)
  if (!pasted.some((node) => node.isBlock)) return slice
  const staying = allOf(doc, nodes.footnote).filter(({ pos }) => pos < selection.from || pos >= selection.to)
  const free = freeLabels(doc).filter((label) => pasted.every(({ attrs }) => attrs.label !== label))
  const clashes = pasted.filter(
    ({ isBlock, attrs }) => isBlock && staying.some(({ node }) => node.attrs.label === attrs.label),
  )
  const labels = new Map(clashes.map(({ attrs }) => [attrs.label, free.next().value]))
  const relabel = (content: Fragment): Fragment =>
    Fragment.from(
      content.content.map((node) => {
        const label = pasted.includes(node) && labels.get(node.attrs.label)
        return label
          ? node.type.create({ label }, relabel(node.content), node.marks)
          : node.isLeaf
            ? node
            : node.copy(relabel(node.content))
      }),
    )
  return new Slice(relabel(slice.content), slice.openStart, slice.openEnd)
}

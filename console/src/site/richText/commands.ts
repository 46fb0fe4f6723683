/** Changes to blocks, for the toolbar, the slash menu and the keys. */
import { lift, setBlockType, wrapIn } from "prosemirror-commands"
import type { Attrs, MarkType, Node, NodeType, ResolvedPos } from "prosemirror-model"
import { liftListItem, wrapRangeInList } from "prosemirror-schema-list"
import { type Command, type EditorState, Selection, type Transaction } from "prosemirror-state"
import { isList, nodes } from "./markdown/schema.ts"

export interface Found {
  readonly node: Node
  readonly pos: number
}

/** The innermost node around `$pos` that passes the test. */
export const around = ($pos: ResolvedPos, test: NodeType | ((node: Node) => boolean)): Found | undefined => {
  for (let depth = $pos.depth; depth > 0; depth--) {
    const node = $pos.node(depth)
    if (typeof test === "function" ? test(node) : node.type === test) return { node, pos: $pos.before(depth) }
  }
  return undefined
}

export const isIn = ({ selection }: EditorState, type: NodeType): boolean => around(selection.$from, type) !== undefined

export const hasMark = ({ selection, storedMarks, doc }: EditorState, type: MarkType): boolean =>
  selection.empty
    ? type.isInSet(storedMarks ?? selection.$from.marks()) !== undefined
    : doc.rangeHasMark(selection.from, selection.to, type)

export const isBlock = ({ selection: { $from } }: EditorState, type: NodeType, attrs: Attrs = {}): boolean =>
  $from.parent.type === type && Object.entries(attrs).every(([name, value]) => $from.parent.attrs[name] === value)

export const toggleBlock =
  (type: NodeType, attrs: Attrs = {}): Command =>
  (state, dispatch) =>
    isBlock(state, type, attrs)
      ? setBlockType(nodes.paragraph)(state, dispatch)
      : setBlockType(type, { id: state.selection.$from.parent.attrs.id, ...attrs })(state, dispatch)

export const toggleQuote: Command = (state, dispatch) =>
  (isIn(state, nodes.quote) ? lift : wrapIn(nodes.quote))(state, dispatch)

export type ListKind = "bullets" | "numbers" | "tasks"

export const listKind = ({ selection: { $from } }: EditorState): ListKind | undefined => {
  const item = around($from, nodes.item)
  if (item === undefined) return undefined
  if (item.node.attrs.checked !== null) return "tasks"
  return around($from, isList)!.node.type === nodes.orderedList ? "numbers" : "bullets"
}

export const toggleList =
  (kind: ListKind): Command =>
  (state, dispatch) => {
    if (listKind(state) === kind) return liftListItem(nodes.item)(state, dispatch)
    const { tr, doc, selection } = state
    const type = kind === "numbers" ? nodes.orderedList : nodes.bulletList
    // Selecting all begins outside any block.
    const $from = Selection.near(selection.$from, 1).$from
    if (listKind(state) === undefined) {
      const range = selection.$from.blockRange(selection.$to) ?? $from.blockRange(Selection.atEnd(doc).$to)
      if (!range || !wrapRangeInList(tr, range, type)) return false
    }
    const list = around(tr.doc.resolve(tr.mapping.map($from.pos)), isList)
    if (list && list.node.type !== type) tr.setNodeMarkup(list.pos, type, { tight: list.node.attrs.tight })
    list?.node.forEach(({ attrs: { checked } }, offset) => {
      const next = kind === "tasks" ? (checked ?? false) : null
      if (next !== checked) tr.setNodeAttribute(list.pos + 1 + offset, "checked", next)
    })
    dispatch?.(tr.scrollIntoView())
    return true
  }

export const toggleTask: Command = (state, dispatch) => {
  const item = around(state.selection.$from, nodes.item)
  if (item === undefined || item.node.attrs.checked === null) return false
  dispatch?.(state.tr.setNodeAttribute(item.pos, "checked", !item.node.attrs.checked))
  return true
}

/** Puts blocks at `pos`, splitting a paragraph that it is in the middle of. Gives the position before them. */
export const placeBlocks = (tr: Transaction, pos: number, blocks: ReadonlyArray<Node>): number => {
  const $pos = tr.doc.resolve(pos)
  const whole =
    around($pos, nodes.table) ?? around($pos, ({ type }) => type === nodes.figure || type.spec.code === true)
  let at = pos
  if (whole) at = whole.pos + whole.node.nodeSize
  else if ($pos.parent.type.isInGroup("list") || $pos.parent.type === nodes.row) at = $pos.after()
  else if ($pos.parent.isTextblock) {
    if ($pos.parentOffset > 0 && pos < $pos.end()) tr.split(pos)
    at = $pos.parentOffset === 0 ? pos - 1 : pos + 1
  }
  tr.insert(at, blocks)
  return at
}

/** Puts the cursor in the paragraph that begins at `pos`, and makes one if there is none. */
export const continueAt = (tr: Transaction, pos: number): Transaction => {
  if (tr.doc.nodeAt(pos)?.type !== nodes.paragraph) tr.insert(pos, nodes.paragraph.create())
  return tr.setSelection(Selection.near(tr.doc.resolve(pos))).scrollIntoView()
}

/** The cursor goes into the block if it has text to fill in, and otherwise after it. */
export const insertBlock =
  (block: Node): Command =>
  (state, dispatch) => {
    const { tr } = state
    const at = placeBlocks(tr, state.selection.to, [block])
    dispatch?.(
      block.isLeaf ? continueAt(tr, at + 1) : tr.setSelection(Selection.near(tr.doc.resolve(at))).scrollIntoView(),
    )
    return true
  }

export const leaveBlock =
  (type: NodeType): Command =>
  (state, dispatch) => {
    const block = around(state.selection.$from, type)
    if (block) dispatch?.(continueAt(state.tr, block.pos + block.node.nodeSize))
    return block !== undefined
  }

/** What Enter, Backspace, Tab and the arrows do in each kind of block. Tab is never held: with nothing to do, it leaves. */
import { baseKeymap, chainCommands, joinTextblockBackward, newlineInCode, setBlockType } from "prosemirror-commands"
import { undoInputRule } from "prosemirror-inputrules"
import { liftListItem, sinkListItem, splitListItem } from "prosemirror-schema-list"
import { type Command, NodeSelection, Selection, TextSelection } from "prosemirror-state"
import { goToNextCell } from "prosemirror-tables"
import { around, continueAt, leaveBlock, toggleTask } from "./commands.ts"
import { followFootnote } from "./footnotes.ts"
import { isList, marks, nodes } from "./markdown/schema.ts"
import { blockOnEnter } from "./shortcuts.ts"
import { appendRow, nextRow } from "./tables.ts"

const nextItem: Command = (state, dispatch) => {
  const isTask = around(state.selection.$from, nodes.item)?.node.attrs.checked !== null
  return splitListItem(nodes.item, { checked: isTask ? false : null })(state, dispatch)
}

/** A third Enter at the end of code. */
const endCode: Command = ({ selection: { $from, empty }, tr }, dispatch) => {
  const { parent, pos } = $from
  if (!empty || !parent.type.spec.code || pos !== $from.end() || !parent.textContent.endsWith("\n\n")) return false
  dispatch?.(continueAt(tr.delete(pos - 2, pos), pos - 1))
  return true
}

const lineBreak: Command = (state, dispatch) => {
  if (!state.selection.$from.parent.type.contentMatch.matchType(nodes.lineBreak)) return true
  dispatch?.(state.tr.replaceSelectionWith(nodes.lineBreak.create()).scrollIntoView())
  return true
}

/** Backspace at the start of a block first takes away what kind of block it is. */
const unformat: Command = (state, dispatch, view) => {
  const { $from, empty } = state.selection
  const { parent } = $from
  if (!empty || $from.parentOffset > 0 || !parent.isTextblock) return false
  const [outer, index] = [$from.node(-1), $from.index(-1)]
  if (parent.type === nodes.caption) {
    dispatch?.(state.tr.setSelection(NodeSelection.create(state.doc, $from.before(-1))))
    return true
  }
  if (parent.type !== nodes.paragraph && (parent.childCount === 0 || (parent.type === nodes.heading && index === 0))) {
    return setBlockType(nodes.paragraph)(state, dispatch)
  }
  if (outer.type === nodes.item && index === 0) return liftListItem(nodes.item)(state, dispatch)
  // The usual join would put the paragraph back into the list that it has just left.
  return index > 0 && isList(outer.child(index - 1)) && joinTextblockBackward(state, dispatch, view)
}

const leaveCodeSpan: Command = ({ selection: { $from, empty }, storedMarks, tr }, dispatch) => {
  if (!empty || $from.pos !== $from.end() || !marks.code.isInSet(storedMarks ?? $from.marks())) return false
  dispatch?.(tr.removeStoredMark(marks.code))
  return true
}

/** Browsers stop short of blocks that they have not laid out. */
const toEdge =
  (edge: "atStart" | "atEnd", extending = false): Command =>
  ({ doc, selection, tr }, dispatch) => {
    const there = Selection[edge](doc)
    dispatch?.(
      tr.setSelection(extending ? TextSelection.between(selection.$anchor, there.$head) : there).scrollIntoView(),
    )
    return true
  }

export const editingKeys: Record<string, Command> = {
  ...baseKeymap,
  Enter: chainCommands(
    endCode,
    newlineInCode,
    leaveBlock(nodes.figure),
    nextRow,
    blockOnEnter,
    nextItem,
    baseKeymap.Enter!,
  ),
  "Shift-Enter": chainCommands(newlineInCode, lineBreak),
  "Mod-Enter": chainCommands(baseKeymap["Mod-Enter"]!, leaveBlock(nodes.table), toggleTask, followFootnote),
  Backspace: chainCommands(undoInputRule, unformat, baseKeymap.Backspace!),
  Tab: chainCommands(goToNextCell(1), appendRow, sinkListItem(nodes.item)),
  "Shift-Tab": chainCommands(goToNextCell(-1), (state, dispatch) => {
    const list = around(state.selection.$from, isList)
    const isNested = list !== undefined && state.doc.resolve(list.pos).parent.type === nodes.item
    return isNested && liftListItem(nodes.item)(state, dispatch)
  }),
  ArrowRight: leaveCodeSpan,
  "Mod-Home": toEdge("atStart"),
  "Mod-End": toEdge("atEnd"),
  "Mod-Shift-Home": toEdge("atStart", true),
  "Mod-Shift-End": toEdge("atEnd", true),
}

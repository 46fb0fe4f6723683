/** A Markdown table has one header row, one alignment for each column, and one line in each cell. */
import type { Node } from "prosemirror-model"
import { type Command, Selection, type Transaction } from "prosemirror-state"
import { addRow, isInTable, selectedRect } from "prosemirror-tables"
import { continueAt } from "./commands.ts"
import { nodes } from "./markdown/schema.ts"

const rowOf = (cell: Node): Node => nodes.row.create(null, [cell, cell, cell])

export const newTable: Node = nodes.table.create(
  null,
  [nodes.headerCell, nodes.cell, nodes.cell].map((type) => rowOf(type.createAndFill()!)),
)

/** Makes the first row the header, and aligns each column as its header is. */
export const tidyTable = (tr: Transaction, table: Node, pos: number): void =>
  table.forEach((row, rowOffset, rowIndex) =>
    row.forEach((cell, offset, column) => {
      const type = rowIndex === 0 ? nodes.headerCell : nodes.cell
      const align = table.firstChild!.maybeChild(column)?.attrs.align ?? null
      if (cell.type !== type || cell.attrs.align !== align)
        tr.setNodeMarkup(pos + 2 + rowOffset + offset, type, { align })
    }),
  )

export const alignColumn =
  (align: string | null): Command =>
  (state, dispatch) => {
    if (!isInTable(state)) return false
    const { map, tableStart, left, right } = selectedRect(state)
    const { tr } = state
    for (const cell of map.map.slice(left, right)) tr.setNodeAttribute(tableStart + cell, "align", align)
    dispatch?.(tr)
    return true
  }

const isEmpty = (row: Node): boolean => row.children.every((cell) => cell.firstChild!.childCount === 0)

/** For Tab in the last cell. From an empty row it does nothing, so that Tab can still leave the editor. */
export const appendRow: Command = (state, dispatch) => {
  if (!isInTable(state)) return false
  const rect = selectedRect(state)
  if (isEmpty(rect.table.lastChild!)) return false
  const tr = addRow(state.tr, rect, rect.map.height)
  dispatch?.(
    tr.setSelection(Selection.near(tr.doc.resolve(rect.tableStart + rect.table.content.size))).scrollIntoView(),
  )
  return true
}

/** As in a list: Enter in the last row adds another, and Enter in an empty last row ends the table. */
export const nextRow: Command = (state, dispatch) => {
  if (!isInTable(state)) return false
  const rect = selectedRect(state)
  const { map, table, tableStart, bottom, left } = rect
  const { tr } = state
  const [last, end] = [table.lastChild!, tableStart + table.content.size]
  const go = (pos: number) => tr.setSelection(Selection.near(tr.doc.resolve(pos))).scrollIntoView()
  if (bottom < map.height) go(tableStart + map.map[bottom * map.width + left]!)
  else if (map.height > 1 && isEmpty(last)) {
    continueAt(tr.delete(end - last.nodeSize, end), end - last.nodeSize + 1)
  } else {
    addRow(tr, rect, bottom)
    go(end)
  }
  dispatch?.(tr)
  return true
}

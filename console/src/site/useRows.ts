import { useLayoutEffect, useMemo, useRef } from "react"

export interface Rows<Row> {
  /** From 0 to that of the last row. */
  readonly positions: ReadonlyArray<number>
  readonly replace: (position: number, row: Row) => void
  /** Keeps the rows at these positions, in this order. */
  readonly arrange: (positions: ReadonlyArray<number>) => void
}

/**
 * How the rows of a form change their list. It stays the same while the list keeps its length, so that under `memo` a
 * key redraws one row and not all. `onMove` hears of a move or a removal.
 */
export const useRows = <Row>(
  rows: ReadonlyArray<Row>,
  onChange: (rows: ReadonlyArray<Row>) => void,
  onMove = onChange,
): Rows<Row> => {
  const latest = useRef({ rows, onChange, onMove })
  useLayoutEffect(() => void (latest.current = { rows, onChange, onMove }))
  return useMemo(
    () => ({
      positions: Array.from({ length: rows.length }, (_, position) => position),
      replace: (position, row) => latest.current.onChange(latest.current.rows.with(position, row)),
      arrange: (positions) => latest.current.onMove(positions.map((position) => latest.current.rows[position]!)),
    }),
    [rows.length],
  )
}

import { startTransition, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react"

export interface Rows<Row> {
  /** From 0 to that of the last row. */
  readonly positions: ReadonlyArray<number>
  readonly replace: (position: number, row: Row) => void
  /** Keeps the rows at these positions, in this order. */
  readonly arrange: (positions: ReadonlyArray<number>) => void
}

/**
 * How the rows of a form change their list. It stays the same while the list keeps its length, so that under `memo` a
 * key renders one row and not all. `onMove` hears of a move or a removal.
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

const rowsAtOnce = 10

/** The first rows, and then more until it is all, so that a long form is on screen and takes keys while it grows. */
export const useGradually = <Row>(rows: ReadonlyArray<Row>): ReadonlyArray<Row> => {
  const [count, setCount] = useState(rowsAtOnce)
  // With room for one more, a row that the person adds is there at once.
  const isBehind = count <= rows.length
  useEffect(() => {
    if (isBehind) startTransition(() => setCount(count + rowsAtOnce))
  }, [isBehind, count])
  return rows.slice(0, count)
}

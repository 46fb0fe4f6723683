/** Sets a system up, leaves its teardown with `stack`, and returns what takes one measurement. */
export type Contender = (stack: AsyncDisposableStack) => Promise<() => Promise<number>>

/** One line of the results. Each file in rows/ exports `rows`. */
export interface Row {
  readonly name: string
  /** Fewer milliseconds are better, and more a second. */
  readonly unit: "ms" | "per second"
  /** The ratio to the peer that we aim for. */
  readonly target: number
  readonly ours: Contender
  readonly peer?: Contender
}

export interface Result {
  readonly name: string
  readonly unit: Row["unit"]
  readonly ours: number
  readonly peer: number | null
  /** Above 1 where Pawl is ahead. */
  readonly ratio: number | null
  readonly target: number
}

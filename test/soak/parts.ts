export interface Part {
  readonly name: string
  /** A test file that takes its seeds from `test/support/seeds.ts`. */
  readonly file: string
  /** The soak runs the seeds from 1 to this. */
  readonly seeds: number
  /** How many seeds one process takes, which is also the most that an interruption loses. */
  readonly slice: number
  readonly env?: Record<string, string>
}

export const parts: ReadonlyArray<Part> = [
  // One line for each part.
]

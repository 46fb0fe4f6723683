export interface Bug {
  readonly name: string
  readonly file: string
  /** Text that the file holds exactly once, and what takes its place. */
  readonly replace: string
  readonly with: string
  /** The test file that must fail, and perhaps a pattern for the names of the tests to run in it. */
  readonly caughtBy: string
  readonly tests?: string
}

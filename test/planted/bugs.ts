import type { Bug } from "./Bug.ts"

export const bugs: ReadonlyArray<Bug> = [
  // One line for each list.
]

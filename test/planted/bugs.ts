import type { Bug } from "./Bug.ts"
import { cronBugs } from "./cron.ts"
import { siteBugs } from "./site.ts"

export const bugs: ReadonlyArray<Bug> = [
  // One line for each list.
  ...cronBugs,
  ...siteBugs,
]

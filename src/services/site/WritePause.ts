/** Lets the run that holds the lock get one commit in edgeways on a busy site. Visitors notice nothing. */
import * as Context from "effect/Context"
import type { Write } from "../platform/Batch.ts"

export class Turns extends Context.Service<
  Turns,
  {
    /** Until then, everyone else's commit fails as `Outdated`. */
    take(runId: string, until: number): Write
    /** Ends every turn, so that one left by a run that died goes too. */
    readonly end: Write
  }
>()("pawl/site/Turns") {}

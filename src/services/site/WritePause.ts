/** Blocks other writers briefly, so that a bulk run's final commit cannot lose every race. Visitors notice nothing. */
import * as Context from "effect/Context"
import type { Write } from "../platform/Batch.ts"

export class WritePause extends Context.Service<
  WritePause,
  {
    /** Until then, everyone else's commit fails as `Outdated`, and is retried. */
    begin(runId: string, until: number): Write
    /** Ends every pause, including one left by a run that died. */
    readonly end: Write
  }
>()("pawl/site/WritePause") {}

import * as Layer from "effect/Layer"
import * as Locks from "./Locks.ts"
import * as Outbox from "./Outbox.ts"
import * as RunHealth from "./RunHealth.ts"
import * as RunLog from "./RunLog.ts"
import * as Runs from "./Runs.ts"

/** The stores that every Workflow stands on. */
export const layer = Layer.mergeAll(Runs.layer, RunLog.layer, RunHealth.layer, Outbox.layer, Locks.layer)

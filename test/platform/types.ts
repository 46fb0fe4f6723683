/** Checked by `tsc`, never run: what a Workflow's types must refuse. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { implementWorkflow } from "../../src/programs/platform/workflow.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import type { RunLog } from "../../src/services/platform/RunLog.ts"
import type { Runs } from "../../src/services/platform/Runs.ts"
import { CurrentRun, step } from "../../src/services/platform/Steps.ts"
import { defineWorkflow, type Workflow } from "../../src/services/platform/Workflow.ts"

const Tidy = defineWorkflow({ name: "Tidy", binding: "TIDY", params: Schema.String })
const remove = (key: string) =>
  Effect.andThen(
    CurrentRun,
    Blobs.use((blobs) => blobs.delete([key])),
  )
const tidy = implementWorkflow(Tidy, (key) => step("remove", remove(key)))

export const needsWhatItsStepsNeed: Workflow<Blobs | RunLog | Runs> = tidy

// @ts-expect-error A step's services must be provided.
export const needsLess: Workflow<RunLog | Runs> = tidy

// @ts-expect-error A body may not use a service outside a step.
export const outsideAStep = implementWorkflow(Tidy, (key) => Effect.andThen(step("first", Effect.void), remove(key)))

// @ts-expect-error A step's result must fit its schema.
export const wrongResult = step("count", Effect.succeed("one"), { result: Schema.Int })

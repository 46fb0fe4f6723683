/** Checked by `tsc`, never run: what a Workflow's types must refuse. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { chunked, inChunks } from "../../src/programs/platform/inChunks.ts"
import { implementWorkflow } from "../../src/programs/platform/workflow.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import type { RunLog } from "../../src/services/platform/RunLog.ts"
import type { Runs } from "../../src/services/platform/Runs.ts"
import type { StepFailed } from "../../src/services/platform/StepEngine.ts"
import { CurrentRun, Skipped, step } from "../../src/services/platform/Steps.ts"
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

class Bounced extends Schema.TaggedError<Bounced>()("Bounced", {}) {}
class MailerDown extends Schema.TaggedError<MailerDown>()("MailerDown", {}) {}
class Busy extends Schema.TaggedError<Busy>()("Busy", {}) {
  readonly transient = true
}

declare const failing: <E>() => Effect.Effect<never, E>
const retry = Schedule.recurs(3)

const declared = step("send", failing<Bounced | Busy | Skipped>(), { errors: Bounced })

export const raisesItsErrors: Effect.Effect<void, Bounced | Skipped | StepFailed, unknown> = declared

// @ts-expect-error The body has to reckon with a declared error.
export const raisesLess: Effect.Effect<void, Skipped | StepFailed, unknown> = declared

// @ts-expect-error A failure that is not transient must be declared.
export const undeclared = step("send", failing<Bounced>())

// @ts-expect-error Each of them must.
export const halfDeclared = step("send", failing<Bounced | MailerDown>(), { errors: Bounced, timeout: "1 minute" })

export const retriesItsOwn = step("send", failing<Bounced | MailerDown>(), { errors: Bounced, retry })

// @ts-expect-error Even then, a failure must have a type.
export const untyped = step("send", failing<unknown>(), { retry })

const chunks = { cursor: Schema.Int, from: 0 }

export const declaredInChunks = inChunks("send", { ...chunks, errors: Bounced }, failing<Bounced | Busy>)

// @ts-expect-error A chunk is held to the same rule.
export const undeclaredInChunks = inChunks("send", chunks, failing<Bounced>)

export const declaredInChunked = chunked({ ...chunks, errors: Bounced }, function* () {
  return yield* failing<Bounced | Busy>()
})

// @ts-expect-error So is a chunk that is named elsewhere.
export const undeclaredInChunked = chunked(chunks, function* () {
  return yield* failing<Bounced>()
})

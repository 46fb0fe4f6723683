/**
 * The only service that a Workflow's body may use. The body starts over after every hibernation and only the results
 * of steps survive, so whatever touches I/O, the clock or randomness belongs inside a step.
 */
import * as Context from "effect/Context"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Write } from "./Batch.ts"
import type { Progress } from "./Runs.ts"
import type { StepFailed } from "./StepEngine.ts"
import type { Codec } from "./Workflow.ts"

/** There is nothing to do. Raised in a step or in the body, it ends the run as complete, without a result. */
export class Skipped extends Schema.TaggedError<Skipped>()("Skipped", { reason: Schema.String }) {}

/** Available inside every step. */
export class CurrentRun extends Context.Service<
  CurrentRun,
  {
    readonly id: string
    readonly actor: string
    /**
     * Aborts its batch unless this is the newest attempt at the step and the run is still going, and so still holds
     * any lock it took. An attempt that timed out may run on. `Batch.write` and commits add this by themselves.
     */
    readonly guard: Write
    /** What the last committed `saveCursor` of this step held, in any attempt or instance. */
    readonly cursor: string | undefined
    saveCursor(cursor: string): Write
    progress(progress: Progress): Write
    /**
     * Once this has committed, a retry of the run goes on from where it failed instead of starting over. It belongs with
     * a write that a second pass would spoil, and before the removal of anything that earlier steps read.
     */
    readonly noWayBack: Write
  }
>()("pawl/platform/CurrentRun") {}

/** For writes that do no harm if they come late. A short step that uses no guard need not be recorded in D1. */
export const withoutGuard = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.updateContext(effect, (context: Context.Context<R>) => Context.omit(CurrentRun)(context) as Context.Context<R>)

/** A failure that another attempt may get past, such as a StorageError. An error says so with this field. */
export interface Transient {
  readonly transient: true
}

export type OwnRetry = Schedule.Schedule<unknown> | undefined

/**
 * What a step's work may fail with: its declared errors and Skipped, which end it, and transient failures, which are
 * retried. A step with a `retry` of its own may retry any tagged error. So a refusal that was left out of `errors` does
 * not compile, where it would have been retried for minutes.
 */
export type StepError<Expected = never, Retry extends OwnRetry = undefined> =
  | Expected
  | Skipped
  | Transient
  | (Retry extends undefined ? never : { readonly _tag: string })

export interface StepOptions<A, Expected, Retry extends OwnRetry = OwnRetry> {
  /** Without it the step gives nothing back. At most 1 MiB once encoded. */
  readonly result?: Codec<A>
  /** Failures that are answers: journalled like a result and raised in the body. Any other failure is retried. */
  readonly errors?: Codec<Expected>
  /** For each attempt. */
  readonly timeout?: Duration.Input
  /** Must be finite. The engine does the waiting, so the Schedule sees no errors. */
  readonly retry?: Retry
}

export const defaultTimeout: Duration.Input = "5 minutes"

/** Eight retries over about four minutes. */
export const defaultRetry: Schedule.Schedule<unknown> = Schedule.exponential("1 second").pipe(
  Schedule.upTo({ times: 8 }),
)

/** For the building blocks (chunks, sleeps, the lock), which show several of the engine's steps as one. */
export interface StepPlan<A, Expected, Retry extends OwnRetry = OwnRetry> extends StepOptions<A, Expected, Retry> {
  readonly name: string
  /** A later instance of the run does the step again instead of taking over its result. */
  readonly repeatable?: boolean
  /** Shares its record, and its cursor, with the last step of this name. */
  readonly continues?: boolean
  /** Shows the run as waiting until then. */
  readonly wakeAt?: number
}

declare const needs: unique symbol

/** Marks a service as needed inside a step. A body that asks for a service without this mark does not compile. */
export interface InStep<out R> {
  readonly [needs]: R
}

export type StepNeeds<R> = Steps | (R extends CurrentRun | Scope.Scope ? never : InStep<R>)

export type Step<A, Expected = never, R = never> = Effect.Effect<A, Expected | Skipped | StepFailed, StepNeeds<R>>

export class Steps extends Context.Service<
  Steps,
  {
    run<A, Expected>(
      plan: StepPlan<A, Expected>,
      work: Effect.Effect<A, StepError<Expected, OwnRetry>, unknown>,
    ): Effect.Effect<A, Expected | Skipped | StepFailed>
    sleep(name: string, durationMs: number): Effect.Effect<void>
    /** Ends this instance if it has taken many steps. A successor then resumes the run. */
    readonly handOverIfLong: Effect.Effect<void>
  }
>()("pawl/platform/Steps") {}

export const plannedStep = <R, A = void, Expected = never, Retry extends OwnRetry = undefined>(
  plan: StepPlan<A, Expected, Retry>,
  work: Effect.Effect<NoInfer<A>, NoInfer<StepError<Expected, Retry>>, R>,
): Step<A, Expected, R> => Steps.use((steps) => steps.run<A, Expected>(plan, work))

/** Runs `work` at least once, so it must be safe to repeat. Each attempt has its own Scope. */
export function step<R>(name: string, work: Effect.Effect<unknown, StepError, R>): Step<void, never, R>
export function step<R, A = void, Expected = never, Retry extends OwnRetry = undefined>(
  name: string,
  work: Effect.Effect<NoInfer<A>, NoInfer<StepError<Expected, Retry>>, R>,
  options: StepOptions<A, Expected, Retry>,
): Step<A, Expected, R>
export function step<R, A, Expected>(
  name: string,
  work: Effect.Effect<A, StepError<Expected, OwnRetry>, R>,
  options?: StepOptions<A, Expected>,
): Step<A, Expected, R> {
  return plannedStep({ ...options, name }, work)
}

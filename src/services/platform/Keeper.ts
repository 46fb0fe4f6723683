/** The site's one Durable Object. Its alarm does what must happen even if no request ever comes again. */
import * as Context from "effect/Context"
import type * as Duration from "effect/Duration"
import type * as Effect from "effect/Effect"
import type { StorageError } from "./StorageError.ts"

/** A periodic task of the keeper. It never overlaps itself. It may run early or twice, so it finds what is due from what is stored. */
export interface Duty<R = never> {
  readonly name: string
  /** The longest gap between two runs. */
  readonly every: Duration.Input
  /** May give the time, in epoch milliseconds, at which it wants to run next. A failure is logged. */
  readonly run: Effect.Effect<number | void, unknown, R>
}

export class Keeper extends Context.Service<
  Keeper,
  {
    /** Runs the named task no later than `at`, in epoch milliseconds; by default at once. */
    wake(task: string, at?: number): Effect.Effect<void, StorageError>
  }
>()("pawl/platform/Keeper") {}

/** When each task is next due, in epoch milliseconds. One that is not listed is due now. */
export type DueTimes = Map<string, number>

type NeedsOf<D> = D extends Duty<infer R> ? R : never

/** A list that needs whatever any of its tasks needs. */
export const dutyList = <Tasks extends ReadonlyArray<Duty<unknown>>>(
  ...tasks: Tasks
): ReadonlyArray<Duty<NeedsOf<Tasks[number]>>> => tasks as never

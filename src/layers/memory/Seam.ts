/** Every call to an in-memory stand-in passes through here, so a test can count round trips and make any of them fail. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Limits from "../../services/platform/Limits.ts"

export interface Call {
  /** "database", "blobs", "engine", or the name of another stand-in. */
  readonly target: string
  readonly operation: string
  /** The SQL or the key. */
  readonly detail: string
}

/**
 * `fail` refuses the call. `lose-reply` performs it and then fails. `crash` refuses it and every later call of the
 * same invocation, finalizers included. A promise holds the call back until it resolves, perhaps to one of those.
 */
export type Fault = Failure | Promise<Failure | void>
type Failure = "fail" | "lose-reply" | "crash"

/** A request, or one execution of a Workflow instance: what a crash ends, and what Cloudflare counts calls against. */
export interface Invocation {
  crashed: boolean
  subrequests: number
  databaseRoundTrips: number
}

export const makeInvocation = (): Invocation => ({ crashed: false, subrequests: 0, databaseRoundTrips: 0 })

export const CurrentInvocation = Context.Reference<Invocation | undefined>("pawl/memory/CurrentInvocation", {
  defaultValue: () => undefined,
})

/** Runs `effect` as a request would: within the limits on calls, and alone in suffering a crash. */
export const asInvocation = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => Effect.provideService(effect, CurrentInvocation, makeInvocation()))

const observer = makeInvocation()

/** For a test's own look at the state: its calls are neither recorded nor made to fail. */
export const unobserved = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.provideService(effect, CurrentInvocation, observer)

export class Seam extends Context.Service<
  Seam,
  {
    /** The calls that anything makes while `effect` runs. */
    record<A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<{ value: A; calls: ReadonlyArray<Call> }, E, R>
    /** Asks `rule` about every call from now on, in place of the last rule. `index` counts those calls from 0. */
    inject(rule: (call: Call, index: number) => Fault | undefined): Effect.Effect<void>
    /** Drops the rule, and revives code that crashed outside any invocation. */
    readonly heal: Effect.Effect<void>
    /** For stand-ins. Call it straight from an Effect, such as `tryPromise`, so that it can tell who is calling. */
    through<A>(call: Call, perform: () => A | Promise<A>): Promise<A>
  }
>()("pawl/memory/Seam") {}

const spend = (invocation: Invocation, call: Call): void => {
  if (++invocation.subrequests > Limits.maxSubrequests) throw new Error("Too many subrequests.")
  if (call.target === "database" && ++invocation.databaseRoundTrips > Limits.database.maxRoundTrips) {
    throw new Error("Too many D1 queries in one invocation.")
  }
}

export const layer: Layer.Layer<Seam> = Layer.sync(Seam, () => {
  const recordings = new Set<Array<Call>>()
  const outside = makeInvocation()
  let faultFor: ((call: Call) => Fault | undefined) | undefined

  return Seam.of({
    record: (effect) =>
      Effect.suspend(() => {
        const calls: Array<Call> = []
        recordings.add(calls)
        return effect.pipe(
          Effect.map((value) => ({ value, calls })),
          Effect.ensuring(Effect.sync(() => recordings.delete(calls))),
        )
      }),
    inject: (rule) =>
      Effect.sync(() => {
        let index = 0
        faultFor = (call) => rule(call, index++)
      }),
    heal: Effect.sync(() => {
      faultFor = undefined
      outside.crashed = false
    }),
    through: async (call, perform) => {
      const invocation = Fiber.getCurrent()?.getRef(CurrentInvocation) ?? outside
      if (invocation === observer) return perform()
      if (invocation.crashed) throw new Error("The process is gone.")
      if (invocation !== outside) spend(invocation, call)
      for (const calls of recordings) calls.push(call)

      const ruling = faultFor?.(call)
      const fault = ruling instanceof Promise ? await ruling : ruling
      if (fault === "crash") invocation.crashed = true
      if (fault === "crash" || fault === "fail") throw new Error(`Injected fault (${fault}) at ${call.operation}.`)
      const result = await perform()
      if (fault === "lose-reply") throw new Error("Network connection lost.")
      return result
    },
  })
})

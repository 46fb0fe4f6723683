/** Cloudflare's Workflow engine in memory. `layer` is the engine; `host` hands it the Workflows and their services. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberMap from "effect/FiberMap"
import * as Layer from "effect/Layer"
import { EngineUnavailable, instanceId, Instances, type InstanceState } from "../../services/platform/Instances.ts"
import { workflows as limits } from "../../services/platform/Limits.ts"
import { hasEnded, type Run, Runs } from "../../services/platform/Runs.ts"
import { EngineSignal, StepEngine } from "../../services/platform/StepEngine.ts"
import type { Payload, Workflow } from "../../services/platform/Workflow.ts"
import { hibernation, type Journal, makeStepEngine } from "./Journal.ts"
import * as Seam from "./Seam.ts"
import { makeTimers } from "./Timers.ts"

export interface SavedInstance {
  readonly workflow: string
  readonly payload: Payload
  readonly journal: Journal
}

export interface Instance extends SavedInstance {
  status: "running" | "complete" | "errored" | "terminated" | "lost"
  error?: string
  /** How often its body has started from the top. */
  executions: number
}

export class Engine extends Context.Service<
  Engine,
  {
    /** Waits until every instance has ended or sleeps. A TestClock is moved past retry delays, but not past sleeps. */
    readonly settle: Effect.Effect<void>
    /** Moves the clock on, and lets each instance that wakes on the way finish what it does then. */
    advance(duration: Duration.Input): Effect.Effect<void>
    /** Moves the clock on until the run has ended. Dies if only the keeper could still end it. */
    finish(runId: string): Effect.Effect<Run, never, Runs>
    /** From now on every body starts over after each step, attempt and sleep, as it may on Cloudflare. */
    readonly replayEveryStep: Effect.Effect<void>
    /** By instance id. */
    readonly instances: ReadonlyMap<string, Readonly<Instance>>
    /** Ends an instance behind its run's back: as an operator would, or as if the engine had lost it. */
    stop(id: string, how: "terminated" | "lost"): Effect.Effect<void>
    /** A copy as plain JSON. */
    save(id: string): SavedInstance
    /** Goes on from a saved journal. The run's row must be in the database. */
    load(saved: SavedInstance): Effect.Effect<void>
    register<R>(workflows: ReadonlyArray<Workflow<R>>): Effect.Effect<void, never, R>
  }
>()("pawl/memory/Engine") {}

type Execute = (
  payload: Payload,
  engine: StepEngine["Service"],
  invocation: Seam.Invocation,
) => Effect.Effect<void, unknown>

const longestRunMs = Duration.toMillis("3650 days")

const stateOf = (instance: Instance | undefined): InstanceState => {
  if (instance?.status === "running") return { _tag: "Alive" }
  if (instance?.status === "terminated") return { _tag: "Terminated" }
  return { _tag: "Gone", reason: instance?.error ?? "The engine no longer has it." }
}

/** Gives a check that throws where Cloudflare would refuse to create an instance. */
const makeAdmission = (clock: Clock.Clock): ((workflow: string, payload: Payload) => void) => {
  const createdAt = new Map<string, ReadonlyArray<number>>()
  return (workflow, payload) => {
    if (!limits.instanceId.test(instanceId(payload))) throw new Error("The instance's id is not valid.")
    if (Buffer.byteLength(JSON.stringify(payload)) > limits.maxResultBytes) throw new Error("The params are too large.")
    const now = clock.currentTimeMillisUnsafe()
    const recent = (createdAt.get(workflow) ?? []).filter((time) => time > now - 1000)
    if (recent.length >= limits.maxInstancesPerSecond) throw new Error("Too many instances in one second. (429)")
    createdAt.set(workflow, [...recent, now])
  }
}

const make = Effect.gen(function* () {
  const seam = yield* Seam.Seam
  const clock = yield* Clock.Clock
  const scope = yield* Effect.scope
  const fork = yield* FiberMap.makeRuntime<never, string>()
  const hosted = new Map<string, Execute>()
  const instances = new Map<string, Instance>()
  let liveInstances = 0
  let replaysEveryStep = false
  const timers = makeTimers(clock, () => liveInstances)

  const admit = makeAdmission(clock)

  const live = Effect.fnUntraced(function* (instance: Instance, execute: Execute) {
    for (let subrequests = 0; instance.status === "running"; instance.executions++) {
      const invocation = { ...Seam.makeInvocation(), subrequests }
      const host = { invocation, scope, clock, wait: timers.wait, replaysEveryStep: () => replaysEveryStep }
      const exit = yield* Effect.exit(execute(instance.payload, makeStepEngine(instance.journal, host), invocation))
      subrequests = invocation.subrequests
      const error = Exit.isFailure(exit) ? Cause.squash(exit.cause) : undefined
      const cause = error instanceof EngineSignal ? error.cause : error
      if (cause === hibernation || invocation.crashed) continue
      instance.status = Exit.isSuccess(exit) ? "complete" : "errored"
      if (cause instanceof Error) instance.error = cause.message
    }
  })

  const launch = (saved: SavedInstance): void => {
    const execute = hosted.get(saved.workflow)
    if (execute === undefined) throw new Error(`No Workflow named ${saved.workflow} is hosted.`)
    const instance: Instance = { ...structuredClone(saved), status: "running", executions: 0 }
    const id = instanceId(saved.payload)
    instances.set(id, instance)
    liveInstances++
    fork(id, Effect.andThen(Effect.yieldNow, live(instance, execute))).addObserver(() => liveInstances--)
  }

  const call = <A>(operation: string, payload: Payload, perform: (id: string) => A) =>
    Effect.tryPromise({
      try: () =>
        seam.through({ target: "engine", operation, detail: instanceId(payload) }, () => perform(instanceId(payload))),
      catch: (cause) => new EngineUnavailable({ cause }),
    })

  const binding = Instances.of({
    create: (workflow, payload) =>
      call("create", payload, (id) => {
        if (instances.has(id)) return "exists"
        admit(workflow, payload)
        launch({ workflow, payload, journal: { steps: {}, sleeps: {} } })
        return "created"
      }),
    state: (_, payload) => call("state", payload, (id) => stateOf(instances.get(id))),
    wake: () => Effect.void,
  })

  const controls = Engine.of({
    instances,
    settle: timers.settle,
    advance: Effect.fnUntraced(function* (duration) {
      const target = clock.currentTimeMillisUnsafe() + Duration.toMillis(duration)
      while (yield* timers.wakeNext(target));
      yield* timers.moveTo(target)
    }),
    finish: Effect.fnUntraced(function* (runId) {
      const runs = yield* Runs
      const limit = clock.currentTimeMillisUnsafe() + longestRunMs
      while (true) {
        yield* timers.settle
        const run = yield* Effect.orDie(Seam.unobserved(runs.get(runId)))
        if (run !== undefined && hasEnded(run.status)) return run
        const alive = run !== undefined && instances.get(run.instanceId)?.status === "running"
        if (!alive || !(yield* timers.wakeNext(limit))) {
          return yield* Effect.die(
            new Error(`The run ${runId} is ${run?.status ?? "unknown"} and has no live instance.`),
          )
        }
      }
    }),
    replayEveryStep: Effect.sync(() => (replaysEveryStep = true)),
    stop: (id, how) =>
      Effect.sync(() => {
        Object.assign(instances.get(id) ?? {}, { status: how })
        fork(id, Effect.void)
      }),
    save: (id) => {
      const { workflow, payload, journal } = instances.get(id)!
      return structuredClone({ workflow, payload, journal })
    },
    load: (saved) => Effect.sync(() => launch(saved)),
    register: <R>(workflows: ReadonlyArray<Workflow<R>>) =>
      Effect.map(Effect.context<R>(), (services) => {
        for (const workflow of workflows) {
          hosted.set(workflow.definition.name, (payload, engine, invocation) =>
            workflow
              .execute(payload)
              .pipe(
                Effect.provideService(StepEngine, engine),
                Effect.provideService(Seam.CurrentInvocation, invocation),
                Effect.provideService(Clock.Clock, timers.stepClock),
                Effect.provide(services),
              ),
          )
        }
      }),
  })

  return Context.make(Instances, binding).pipe(Context.add(Engine, controls))
})

export const layer: Layer.Layer<Instances | Engine | Seam.Seam> = Layer.provideMerge(
  Layer.effectContext(make),
  Seam.layer,
)

/** Goes on top of every other layer, since Workflows use services that themselves start Workflows. */
export const host = <R>(workflows: ReadonlyArray<Workflow<R>>): Layer.Layer<never, never, R | Engine> =>
  Layer.effectDiscard(Engine.use((engine) => engine.register(workflows)))

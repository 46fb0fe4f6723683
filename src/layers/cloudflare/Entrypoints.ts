/** Where the runtime calls into Effect. */
import { WorkflowEntrypoint, type WorkflowEvent, type WorkflowStep } from "cloudflare:workers"
import * as Cause from "effect/Cause"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as HttpEffect from "effect/http/HttpEffect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import type { HttpServerResponse } from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import * as Scheduler from "effect/Scheduler"
import * as Scope from "effect/Scope"
import { EngineSignal, StepEngine } from "../../services/platform/StepEngine.ts"
import type { Workflow } from "../../services/platform/Workflow.ts"
import { makeStepEngine } from "./StepEngine.ts"

/** Layers are built in child fibers. One that yielded, as fibers do after 2,048 operations, would fail `runSync`. */
const withoutYielding = Effect.provideService(Scheduler.PreventSchedulerYield, true)

/**
 * Builds `layer` on first use, for the life of the isolate. It must do no I/O: a request that waits on another
 * request's work hangs. Building it synchronously makes such a layer fail at once instead.
 */
export const oncePerIsolate = <R, E>(layer: Layer.Layer<R, E>): (() => Context.Context<R>) => {
  let services: Context.Context<R> | undefined
  return () => (services ??= Effect.runSync(withoutYielding(Layer.buildWithScope(layer, Scope.makeUnsafe()))))
}

/** `build` makes the program that answers requests, and is held to the same rule as a layer. */
export const fetchHandler = <R, E>(
  build: Effect.Effect<
    Effect.Effect<HttpServerResponse, never, NoInfer<R> | HttpServerRequest | Scope.Scope>,
    E,
    NoInfer<R> | Scope.Scope
  >,
  services: () => Context.Context<R>,
): ((request: Request) => Promise<Response>) => {
  let handler: ((request: Request) => Promise<Response>) | undefined
  return (request) => {
    handler ??= HttpEffect.toWebHandlerWith<R, R | HttpServerRequest | Scope.Scope, never>(services())(
      Effect.runSyncWith(services())(Effect.provideService(build, Scope.Scope, Scope.makeUnsafe())),
    )
    return handler(request)
  }
}

/** The class to export under the Workflow's name. */
export const workflowClass = <R>(
  name: string,
  workflows: ReadonlyArray<Workflow<NoInfer<R>>>,
  services: () => Context.Context<R>,
): typeof WorkflowEntrypoint => {
  const workflow = workflows.find(({ definition }) => definition.name === name)
  if (workflow === undefined) throw new Error(`The list of Workflows has none named ${name}.`)
  return class extends WorkflowEntrypoint {
    override async run(event: WorkflowEvent<unknown>, step: WorkflowStep): Promise<void> {
      const execution = Effect.provideService(workflow.execute(event.payload), StepEngine, makeStepEngine(step))
      const exit = await Effect.runPromiseExitWith(services())(execution)
      if (Exit.isSuccess(exit)) return
      const error = Cause.squash(exit.cause)
      throw error instanceof EngineSignal ? error.cause : error
    }
  } as typeof WorkflowEntrypoint
}

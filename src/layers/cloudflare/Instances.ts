import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { EngineUnavailable, instanceId, Instances, type InstanceState } from "../../services/platform/Instances.ts"
import type { Definition } from "../../services/platform/Workflow.ts"

/** Calls the binding of the named Workflow. */
export type WithBinding = <A>(
  workflow: string,
  use: (binding: Workflow) => Promise<A>,
) => Effect.Effect<A, EngineUnavailable>

export const bindingsOf =
  (env: object, definitions: ReadonlyArray<Definition>): WithBinding =>
  (workflow, use) =>
    Effect.tryPromise({
      try: () => {
        const name = definitions.find((definition) => definition.name === workflow)?.binding ?? workflow
        const binding = (env as Record<string, Workflow | undefined>)[name]
        if (binding === undefined) throw new Error(`The Worker has no binding ${name}.`)
        return use(binding)
      },
      catch: (cause) => new EngineUnavailable({ cause }),
    })

// D1 keeps the record of a run, so the engine's copy serves only Cloudflare's dashboard, and its storage is billed.
const retention = { successRetention: "1 day", errorRetention: "7 days" } as const

const toState = ({ status, error }: InstanceStatus): InstanceState => {
  if (status === "terminated") return { _tag: "Terminated" }
  if (status !== "errored" && status !== "complete") return { _tag: "Alive" }
  return { _tag: "Gone", reason: error?.message ?? "It ended without a word." }
}

const whenThrown =
  <const A>(code: string, value: A) =>
  (error: unknown): A => {
    if (String(error).includes(code)) return value
    throw error
  }

export const makeInstances = (withBinding: WithBinding): Instances["Service"] =>
  Instances.of({
    create: (workflow, params) =>
      withBinding(workflow, (binding) =>
        binding
          .create({ id: instanceId(params), params, retention })
          .then(() => "created" as const, whenThrown("instance.already_exists", "exists")),
      ),
    state: (workflow, payload) =>
      withBinding(workflow, (binding) =>
        binding
          .get(instanceId(payload))
          .then((instance) => instance.status())
          .then(toState, whenThrown("instance.not_found", { _tag: "Gone", reason: "The engine no longer has it." })),
      ),
    wake: () => Effect.void,
  })

export const layer = (env: object, definitions: ReadonlyArray<Definition>): Layer.Layer<Instances> =>
  Layer.succeed(Instances, makeInstances(bindingsOf(env, definitions)))

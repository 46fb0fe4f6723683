/** The Workflow bindings under `pawl dev`, where one isolate sees every instance and can bound how many are open. */
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { EngineUnavailable, instanceId, Instances } from "../../../services/platform/Instances.ts"
import { workflows as limits } from "../../../services/platform/Limits.ts"
import type { Definition, Payload } from "../../../services/platform/Workflow.ts"
import { bindingsOf, makeInstances } from "../Instances.ts"

// At three descriptors each, this leaves more than half of the usual limit of 1,024 for everything else.
export const capacity = 128

export interface OpenInstance {
  readonly workflow: string
  readonly payload: Payload
}

export interface LocalEngine {
  readonly open: Effect.Effect<ReadonlyArray<OpenInstance>>
  free(instances: ReadonlyArray<OpenInstance>): Effect.Effect<void, EngineUnavailable>
}

/** Present only under `pawl dev`, whose engine holds three file descriptors for each instance until it is deleted. */
export const LocalEngine = Context.Reference<LocalEngine | undefined>("pawl/local/LocalEngine", {
  defaultValue: () => undefined,
})

export const layer = (env: object, definitions: ReadonlyArray<Definition>): Layer.Layer<Instances> =>
  Layer.syncContext(() => {
    const withBinding = bindingsOf(env, definitions)
    const engine = makeInstances(withBinding)
    const open = new Map<string, OpenInstance>()

    // Even asking after an instance that does not exist opens its files.
    const admit = (workflow: string, payload: Payload): boolean => {
      const admitted = payload.loop || open.size < capacity || open.has(instanceId(payload))
      if (admitted) open.set(instanceId(payload), { workflow, payload })
      return admitted
    }

    const deleteBatch = (batch: Arr.NonEmptyReadonlyArray<OpenInstance>) => {
      const ids = batch.map(({ payload }) => instanceId(payload))
      return withBinding(batch[0].workflow, (binding) => binding.deleteBatch(ids)).pipe(
        Effect.ensuring(Effect.sync(() => ids.forEach((id) => open.delete(id)))),
      )
    }

    return Context.make(Instances, {
      create: (workflow, payload) =>
        Effect.suspend(() => (admit(workflow, payload) ? engine.create(workflow, payload) : Effect.succeed("full"))),
      state: (workflow, payload) =>
        Effect.suspend(() =>
          admit(workflow, payload)
            ? engine.state(workflow, payload)
            : Effect.fail(new EngineUnavailable({ cause: "It has no room for another instance." })),
        ),
      // Any event makes the engine replay an instance that it is not running.
      wake: (workflow, payload) =>
        withBinding(workflow, async (binding) =>
          (await binding.get(instanceId(payload))).sendEvent({ type: "wake", payload: null }),
        ),
    }).pipe(
      Context.add(LocalEngine, {
        open: Effect.sync(() => [...open.values()]),
        free: (instances) =>
          Effect.forEach(
            Object.values(Arr.groupBy(instances, ({ workflow }) => workflow)).flatMap(
              Arr.chunksOf(limits.maxInstancesPerCall),
            ),
            deleteBatch,
            { discard: true },
          ),
      }),
    )
  })

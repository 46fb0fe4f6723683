/** Runs no code: a test says what plugins do. Real ones are tested in workerd. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Job, type Outcome, Sandbox } from "../../../services/site/packages/Sandbox.ts"
import * as Sandboxes from "../../site/packages/Sandbox.ts"

export class PluginBehaviour extends Context.Service<
  PluginBehaviour,
  { available: boolean; answer: (job: Job) => Outcome | Promise<Outcome> }
>()("pawl/memory/PluginBehaviour") {}

export const layer: Layer.Layer<Sandbox | PluginBehaviour> = Layer.effectContext(
  Effect.gen(function* () {
    const behaviour: PluginBehaviour["Service"] = { available: true, answer: () => ({}) }
    const { run } = yield* Effect.provide(
      Sandbox,
      Sandboxes.layer(async (job) => Response.json(await behaviour.answer(job))),
    )
    const sandbox = {
      run,
      get available() {
        return behaviour.available
      },
    }
    return Context.make(Sandbox, sandbox).pipe(Context.add(PluginBehaviour, behaviour))
  }),
)

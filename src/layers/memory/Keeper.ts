import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Keeper } from "../../services/platform/Keeper.ts"
import { StorageError } from "../../services/platform/StorageError.ts"
import * as Seam from "./Seam.ts"

/** The earliest time asked for each task. No alarm fires in memory: a test runs a task itself, with `task.run`. */
export class KeeperWakes extends Context.Service<KeeperWakes, Map<string, number>>()("pawl/memory/KeeperWakes") {}

const make = Effect.map(Seam.Seam, (seam) => {
  const wakes = new Map<string, number>()
  return Context.make(Keeper, {
    wake: (task, at) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        Effect.tryPromise({
          try: () =>
            seam.through({ target: "keeper", operation: "wake", detail: task }, () => {
              wakes.set(task, Math.min(at ?? now, wakes.get(task) ?? Infinity))
            }),
          catch: (cause) => new StorageError({ store: "object", cause }),
        }),
      ),
  }).pipe(Context.add(KeeperWakes, wakes))
})

export const layer: Layer.Layer<Keeper | KeeperWakes | Seam.Seam> = Layer.provideMerge(
  Layer.effectContext(make),
  Seam.layer,
)

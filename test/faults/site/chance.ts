import * as Effect from "effect/Effect"
import * as Random from "effect/Random"

export const chanceOf = (seed) => {
  const random = Effect.runSync(Random.withSeed(Effect.service(Random.Random), seed))
  const below = (limit) => Math.floor(random.nextDoubleUnsafe() * limit)
  return { below, oneIn: (count) => below(count) === 0, pick: (choices) => choices[below(choices.length)] }
}

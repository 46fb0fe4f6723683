import { hash } from "node:crypto"

/** Choices that a seed decides, for plain async code. Neighbouring seeds share nothing. */
export const makeDice = (seed: number | string) => {
  let state = (hash("sha256", String(seed), "buffer").readUInt32BE() % 2_147_483_646) + 1
  const fraction = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647
  const below = (limit: number) => Math.floor(fraction() * limit)
  return {
    below,
    chance: (odds: number) => fraction() < odds,
    pick: <A>(choices: ReadonlyArray<A>): A => choices[below(choices.length)],
  }
}

export type Dice = ReturnType<typeof makeDice>

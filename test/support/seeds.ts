/** What a seeded test shares with `npm run soak`. `SEEDS=17` replays one seed, and `SEEDS=100-199` runs a range. */
import { appendFileSync } from "node:fs"

export const parseRange = (text: string): { first: number; last: number } => {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? []
  if (!(Number(first) <= Number(last))) throw new Error(`Seeds are given as 17 or 100-199, not as "${text}".`)
  return { first: Number(first), last: Number(last) }
}

/** The seeds that were asked for, or else 1 to `count`. */
export const seeds = (count: number): Array<number> => {
  const { first, last } = parseRange(process.env.SEEDS ?? `1-${count}`)
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
}

/** Counts the faults and rare branches that a test reached. The soak adds up what its slices report. */
export const makeTally = () => {
  const counts: Record<string, number> = {}
  return {
    counts,
    add: (name: string, amount = 1) => void (counts[name] = (counts[name] ?? 0) + amount),
    report: () => {
      if (process.env.SOAK_TALLY) appendFileSync(process.env.SOAK_TALLY, `${JSON.stringify(counts)}\n`)
    },
  }
}

export type Tally = ReturnType<typeof makeTally>

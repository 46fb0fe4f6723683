import type { Result, Row } from "./Row.ts"

/** By nearest rank, so the result is always one of the samples. */
export const percentile = (samples: ReadonlyArray<number>, rank: number): number =>
  samples.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * samples.length) - 1] ?? Number.NaN

export const millisecondsOf = async (work: () => Promise<unknown>): Promise<number> => {
  const started = performance.now()
  await work()
  return performance.now() - started
}

const rounded = (value: number): number => Number(value.toPrecision(3))

/** The two sides take turns, and swap who goes first, so that a machine's drift falls on both alike. */
export const measure = async (row: Row, rounds: number): Promise<Result> => {
  await using stack = new AsyncDisposableStack()
  const sides: Array<{ once: () => Promise<number>; samples: Array<number> }> = []
  for (const contender of row.peer === undefined ? [row.ours] : [row.ours, row.peer]) {
    sides.push({ once: await contender(stack), samples: [] })
  }
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 === 0 ? sides : sides.toReversed()) side.samples.push(await side.once())
  }

  const [ours = Number.NaN, peer] = sides.map(({ samples }) => percentile(samples, 50))
  return {
    name: row.name,
    unit: row.unit,
    ours: rounded(ours),
    peer: peer === undefined ? null : rounded(peer),
    ratio: peer === undefined ? null : rounded(row.unit === "ms" ? peer / ours : ours / peer),
    target: row.target,
  }
}

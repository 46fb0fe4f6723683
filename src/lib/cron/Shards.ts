/**
 * Where a job lives. Shards form a tree that only grows. A shard takes new run-time jobs until it is full, and from
 * then on passes each new id to one of sixteen children, chosen by the id's hash. So no job ever moves, and a job is in
 * the first shard on its path that has it. The file's jobs are all in the root.
 */
import * as Fnv1a from "effect/encoding/Fnv1a"

/** Renaming it would leave every gate behind. */
export const rootShard = "ledger"

const depthOf = (shard: string): number => shard.split("/").length - 1

/** Stored jobs are found by this, so it can never change. */
export const childFor = (shard: string, job: string): string => {
  const hash = Fnv1a.hash32(`${depthOf(shard)} ${job}`)
  return `${shard}/${((Math.imul(hash ^ (hash >>> 16), 0x45d9f3b) >>> 28) & 15).toString(16)}`
}

/** The last shard on a job's path among those that are known to exist. Most jobs are in the deepest. */
export const deepestFor = (job: string, known: ReadonlySet<string>, shard = rootShard): string => {
  const child = childFor(shard, job)
  return known.has(child) ? deepestFor(job, known, child) : shard
}

/** Counts the tree level by level from 0, the root. */
export const numberOf = (shard: string): number =>
  shard
    .split("/")
    .slice(1)
    .reduce((parent, digit) => 16 * parent + 1 + Number.parseInt(digit, 16), 0)

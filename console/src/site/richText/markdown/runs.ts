import { changesIn } from "../../../../../src/lib/site/values/TextChanges.ts"

/** The items from `from` to `to` of one list gave way to those from `newFrom` to `newTo` of the other. */
export interface Run {
  readonly from: number
  readonly to: number
  readonly newFrom: number
  readonly newTo: number
}

export const changedRuns = <A>(
  before: ReadonlyArray<A>,
  after: ReadonlyArray<A>,
  isSame: (a: A, b: A) => boolean = Object.is,
): Array<Run> => {
  let shift = 0
  return changesIn(before, after, isSame).map(({ from, to, insert }) => {
    const newFrom = from + shift
    shift += insert.length - (to - from)
    return { from, to, newFrom, newTo: newFrom + insert.length }
  })
}

/** The first half of a three-way merge: cutting three sequences into the regions that each side changed. */
import * as Equal from "effect/Equal"
import { type Change, changesIn } from "./TextChanges.ts"

/** `mine` and `theirs` were both made from `base`. */
export interface Sides<A> {
  readonly base: A
  readonly mine: A
  readonly theirs: A
}

export const mapSides = <A, B>({ base, mine, theirs }: Sides<A>, f: (side: A) => B): Sides<B> => ({
  base: f(base),
  mine: f(mine),
  theirs: f(theirs),
})

/** The side that stands. Undefined if both changed it, and not in the same way. */
export const prevailing = ({ base, mine, theirs }: Sides<unknown>): "mine" | "theirs" | undefined => {
  if (Equal.equals(base, mine)) return "theirs"
  return Equal.equals(base, theirs) || Equal.equals(mine, theirs) ? "mine" : undefined
}

type Sided<A> = Change<ReadonlyArray<A>> & { readonly side: "mine" | "theirs" }

export interface Rules<A> {
  /** Whether an insertion belongs in one region with a neighbouring change that makes its place so much longer. */
  readonly clashes: (growth: number) => boolean
  /** Divides a change into smaller ones. */
  readonly divide?: (change: Change<ReadonlyArray<A>>) => ReadonlyArray<Change<ReadonlyArray<A>>>
}

/** A line is known by how it begins, even if it was edited further on. */
const opening = (item: unknown): unknown => (typeof item === "string" ? item.trim().slice(0, 12) : item)

const groupsOf = <A>(changes: ReadonlyArray<Sided<A>>, { clashes }: Rules<A>) => {
  const clash = (insertion: Sided<A>, { from, to, insert }: Sided<A>) =>
    insertion.from === insertion.to &&
    // If both inserted the same thing there, it must not come out twice.
    (clashes(insert.length - (to - from)) ||
      [insertion.insert[0], insertion.insert.at(-1)].some((end) =>
        insert.map(opening).some(Equal.equals(opening(end))),
      ))
  const groups: Array<{ readonly from: number; to: number; readonly changes: Array<Sided<A>> }> = []
  const latest: Partial<Record<Sided<A>["side"], Sided<A>>> = {}
  for (const change of changes.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    const [group, other] = [groups.at(-1), latest[change.side === "mine" ? "theirs" : "mine"]]
    const touches = other?.to === change.from && (clash(change, other) || clash(other, change))
    if (group && (change.from < group.to || touches)) {
      group.changes.push(change)
      group.to = Math.max(group.to, change.to)
    } else groups.push({ from: change.from, to: change.to, changes: [change] })
    latest[change.side] = change
  }
  return groups
}

/** Joined in order, the regions give each of the three again. */
export const regionsOf = <A>(sides: Sides<ReadonlyArray<A>>, rules: Rules<A>): Array<Sides<ReadonlyArray<A>>> => {
  const { base } = sides
  const changesBy = (side: "mine" | "theirs") =>
    changesIn(base, sides[side])
      .flatMap(rules.divide ?? ((change) => change))
      .map((change) => ({ ...change, side }))
  const regions: Array<Sides<ReadonlyArray<A>>> = []
  let at = 0
  const passOver = (end: number) => {
    const same = base.slice(at, end)
    if (same.length > 0) regions.push({ base: same, mine: same, theirs: same })
  }
  for (const { from, to, changes } of groupsOf([...changesBy("mine"), ...changesBy("theirs")], rules)) {
    const changedBy = (side: "mine" | "theirs") => {
      const own = changes.filter((change) => change.side === side)
      const kept = (index: number) => base.slice(own[index - 1]?.to ?? from, own[index]?.from ?? to)
      return [...own.flatMap(({ insert }, index) => [...kept(index), ...insert]), ...kept(own.length)]
    }
    passOver(from)
    regions.push({ base: base.slice(from, to), mine: changedBy("mine"), theirs: changedBy("theirs") })
    at = to
  }
  passOver(base.length)
  return regions
}

/** Three-way merges of what two people made of one value. The site and the console both use them, and so agree. */
import * as Equal from "effect/Equal"
import * as Predicate from "effect/Predicate"
import type { Field } from "../../../services/site/model/Collection.ts"
import { TermKind } from "../../../services/site/model/Term.ts"
import { fieldTypes } from "../fields/FieldTypes.ts"
import { mapSides, prevailing, regionsOf, type Rules, type Sides } from "./Regions.ts"
import { linesOf, wordsOf } from "./TextChanges.ts"

/** A place that both changed, as each left it. In a text it is a whole paragraph or more. */
export interface Overlap {
  readonly mine: unknown
  readonly theirs: unknown
  /** False for what holds only one value, such as a date. */
  readonly hasRoomForBoth: boolean
}

/** What stands where the two overlap. All other changes of both sides are always kept. */
export type Keep = "mine" | "theirs" | "both"

export interface Merged<A = unknown> {
  readonly value: A
  readonly overlaps: ReadonlyArray<Overlap>
}

type Merge<A> = (sides: Sides<A>, keep: Keep) => Merged<A>
type List<A> = ReadonlyArray<A>

const clean = <A>(value: A): Merged<A> => ({ value, overlaps: [] })

const gather = <A, B>(parts: List<Merged<A>>, join: (values: Array<A>) => B): Merged<B> => ({
  value: join(parts.map(({ value }) => value)),
  overlaps: parts.flatMap(({ overlaps }) => overlaps),
})

const concat = <A>(parts: List<Merged<List<A>>>): Merged<List<A>> => gather(parts, (lists) => lists.flat())

/** Calls `merge` only if both sides changed. */
const ifBothChanged =
  <A>(merge: Merge<A>): Merge<A> =>
  (sides, keep) => {
    const side = prevailing(sides)
    return side ? clean(sides[side]) : merge(sides, keep)
  }

const mergeWhole: Merge<unknown> = ifBothChanged(({ mine, theirs }, keep) => ({
  value: keep === "theirs" ? theirs : mine,
  overlaps: [{ mine, theirs, hasRoomForBoth: false }],
}))

/** Beside an insertion, the other side also added something, and nothing says in which order the two go. */
const forItems = { clashes: (growth: number): boolean => growth > 0 }

const beginsLine = (text: string): boolean => /^[\r\n]/.test(text)

const forWords = (base: List<string>): Rules<string> => ({
  // Words that are added to a sentence which was deleted would end up in another.
  clashes: (growth) => growth !== 0,
  // The end of one paragraph and the start of the next are two changes.
  divide: (change) => {
    const { from, to, insert } = change
    const cutsIn = (words: List<string>) => [0, ...words.flatMap((it, at) => (beginsLine(it) ? at : [])), words.length]
    const [old, made] = [cutsIn(base.slice(from, to)), cutsIn(insert)]
    if (old.length !== made.length) return [change]
    return old
      .slice(1)
      .map((end, at) => ({ from: from + old[at]!, to: from + end, insert: insert.slice(made[at], made[at + 1]) }))
      .filter((part) => part.from < part.to || part.insert.length > 0)
  },
})

/** Regions of words, divided wherever all three begin a line. */
const paragraphsOf = (regions: List<Sides<List<string>>>): List<List<Sides<string>>> => {
  const paragraphs: Array<Array<Sides<string>>> = [[]]
  for (const region of regions) {
    const texts = mapSides(region, (words) => words.join(""))
    const isUnchanged = texts.base === texts.mine && texts.base === texts.theirs
    const parts = isUnchanged ? linesOf(texts.base).map((line) => mapSides(texts, () => line)) : [texts]
    for (const part of parts) {
      if ([part.base, part.mine, part.theirs].every(beginsLine)) paragraphs.push([])
      paragraphs.at(-1)!.push(part)
    }
  }
  return paragraphs
}

const spaced = (first: string, second: string): string =>
  /\S$/.test(first) && /^\S/.test(second) ? `${first} ${second}` : first + second

/** If it has an overlap, it is chosen whole: a mixture of two rewrites would read as nonsense. */
const mergeParagraph = (regions: List<Sides<string>>, keep: Keep): Merged<string> => {
  const overlapping = regions.filter((region) => !prevailing(region))
  const inPlace = regions
    .map((region) => {
      const side = prevailing(region)
      return side ? region[side] : spaced(region.theirs, region.mine)
    })
    .join("")
  if (overlapping.length === 0) return clean(inPlace)
  const [mine, theirs] = [regions.map(({ mine }) => mine).join(""), regions.map(({ theirs }) => theirs).join("")]
  const both = overlapping.every(({ base }) => base === "") ? inPlace : spaced(theirs, mine)
  return {
    value: { mine, theirs, both }[keep],
    overlaps: [{ mine: mine.trim(), theirs: theirs.trim(), hasRoomForBoth: true }],
  }
}

const mergeLines: Merge<List<string>> = ifBothChanged((lines, keep) => {
  const words = mapSides(lines, (side) => wordsOf(side.join("")))
  const paragraphs = paragraphsOf(regionsOf(words, forWords(words.base)))
  return gather(
    paragraphs.map((paragraph) => mergeParagraph(paragraph, keep)),
    (texts) => texts,
  )
})

/** Line by line, and word by word in the lines that both changed. */
export const mergeText: Merge<string> = ifBothChanged((sides, keep) => {
  const all = [sides.base, sides.theirs, sides.mine]
  // With the same line ends before it as the second has, the first paragraph can be moved or removed like any other.
  const lead = all.map((text) => /\S([\r\n]+)\S/.exec(text)?.[1]).find(Boolean) ?? "\n\n"
  const lines = mapSides(sides, (text) => linesOf(/\S/.test(text) ? lead + text : text))
  const { value, overlaps } = concat(regionsOf(lines, forItems).map((region) => mergeLines(region, keep)))
  const joined = value.join("")
  const text = joined.startsWith(lead) ? joined.slice(lead.length) : joined.replace(/^[\r\n]+(?=\S)/, "")
  return { value: all.some((side) => /[\r\n]/.test(side)) ? text : text.replace(/\n+/g, " "), overlaps }
})

const mergeItems: Merge<List<unknown>> = ifBothChanged((sides, keep) => {
  const { base, mine, theirs } = sides
  if (mine.length === base.length && theirs.length === base.length) {
    const items = base.map((_, index) => mapSides(sides, (side) => side[index]))
    return gather(
      items.map((item) => mergeParts(item, keep)),
      (values) => values,
    )
  }
  const both = [...theirs, ...mine.filter((item) => !theirs.some(Equal.equals(item)))]
  return { value: { mine, theirs, both }[keep], overlaps: [{ mine, theirs, hasRoomForBoth: true }] }
})

const mergeKeys: Merge<Readonly<Record<string, unknown>>> = (sides, keep) => {
  const keys = [...new Set([...Object.keys(sides.theirs), ...Object.keys(sides.mine)])]
  const at = (key: string) => mapSides(sides, (side) => (Object.hasOwn(side, key) ? side[key] : undefined))
  return gather(
    keys.map((key) => mergeParts(at(key), keep)),
    (values) =>
      Object.fromEntries(keys.flatMap((key, index) => (values[index] === undefined ? [] : [[key, values[index]]]))),
  )
}

/** The sides, if all are of one kind. One that has no value counts as `empty`. */
const sidesThatAre = <A>(
  sides: Sides<unknown>,
  is: (value: unknown) => value is A,
  empty?: A,
): Sides<A> | undefined => {
  const { base, mine, theirs } = mapSides(sides, (side) => side ?? empty)
  return is(base) && is(mine) && is(theirs) ? { base, mine, theirs } : undefined
}

const mergeParts: Merge<unknown> = ifBothChanged((sides, keep) => {
  const texts = sidesThatAre(sides, Predicate.isString, "")
  if (texts) return mergeText(texts, keep)
  const lists = sidesThatAre<List<unknown>>(sides, Array.isArray, [])
  if (lists) return concat(regionsOf(lists, forItems).map((region) => mergeItems(region, keep)))
  const records = sidesThatAre(sides, Predicate.isObject)
  // A block of another type is another block, whose keys mean something else.
  const isAlike = records && records.mine.type === records.base.type && records.theirs.type === records.base.type
  return isAlike ? mergeKeys(records, keep) : mergeWhole(sides, keep)
})

/** What either added is in, and what either removed is out. */
const mergeNames: Merge<unknown> = ifBothChanged((sides) => {
  const { base, mine, theirs } = mapSides(sides, (side): List<unknown> => (Array.isArray(side) ? side : []))
  const inOrderOf = (a: List<unknown>, b: List<unknown>) => a.filter((name) => b.includes(name))
  const isReordered = !Equal.equals(inOrderOf(mine, base), inOrderOf(base, mine))
  const all = new Set(isReordered ? [...mine, ...theirs] : [...theirs, ...mine])
  return clean([...all].filter((name) => !base.includes(name) || (mine.includes(name) && theirs.includes(name))))
})

/** Merges the value of a field, or of the document's property of that name. Null is no value. */
export const mergeValue = (of: Pick<Field, "type"> | string, sides: Sides<unknown>, keep: Keep = "mine"): Merged => {
  if (typeof of !== "string") return (fieldTypes[of.type].mergesInParts ? mergeParts : mergeWhole)(sides, keep)
  return (TermKind.literals.some((kind) => kind === of) ? mergeNames : mergeWhole)(sides, keep)
}

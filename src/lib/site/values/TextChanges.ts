/** Where two texts, or two lists, differ. */
import * as Equal from "effect/Equal"
import * as TextDiff from "effect/TextDiff"

/** `insert` takes the place of what stood from `from` up to `to`. */
export interface Change<Insert> {
  readonly from: number
  readonly to: number
  readonly insert: Insert
}

/** A diff's work is its length times its edits. Past this, what is left unmatched is reported as one large change. */
const maxWork = 20_000_000

export const changesIn = <A>(
  before: ReadonlyArray<A>,
  after: ReadonlyArray<A>,
  isSame: (a: A, b: A) => boolean = Equal.equals,
): Array<Change<ReadonlyArray<A>>> => {
  const maxEdits = Math.ceil(maxWork / (before.length + after.length + 1))
  const changes: Array<Change<ReadonlyArray<A>>> = []
  let at = 0
  for (const { _tag, items } of TextDiff.diffWith(isSame)(before, after, { maxEdits })) {
    if (_tag === "Insert") {
      const deletion = changes.at(-1)?.to === at ? changes.pop() : undefined
      changes.push({ from: deletion?.from ?? at, to: at, insert: items })
    } else {
      if (_tag === "Delete") changes.push({ from: at, to: at + items.length, insert: [] })
      at += items.length
    }
  }
  return changes
}

/** Each line has the line ends before it. So blank lines match nothing alone, and a new last line changes no other. */
export const linesOf = (text: string): Array<string> => text.match(/[\r\n]+[^\r\n]*|[^\r\n]+/g) ?? []

const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const word = new RegExp(String.raw`\s*(?:[${unspaced}]\p{M}*|[^\s${unspaced}]+)|\s+`, "gu")

/** Each word has the white space before it. In a script written without spaces, each letter counts as a word. */
export const wordsOf = (text: string): Array<string> => text.match(word) ?? []

const changesBy = (split: (text: string) => Array<string>, before: string, after: string, start = 0) => {
  const parts = split(before)
  const offsets = [start]
  for (const part of parts) offsets.push(offsets.at(-1)! + part.length)
  return changesIn(parts, split(after)).map(({ from, to, insert }) => ({
    from: offsets[from]!,
    to: offsets[to]!,
    insert: insert.join(""),
  }))
}

/** The words that differ, in order, with offsets into `before`. */
export const changesBetween = (before: string, after: string): Array<Change<string>> =>
  changesBy(linesOf, before, after).flatMap(({ from, to, insert }) =>
    changesBy(wordsOf, before.slice(from, to), insert, from),
  )

/** Where a cursor belongs after the changes. One inside a change goes to the end of what replaced it. */
export const offsetAfter = (changes: ReadonlyArray<Change<string>>, offset: number): number =>
  changes
    .filter(({ from }) => from < offset)
    .reduce((moved, { from, to, insert }) => moved + insert.length - (Math.min(to, offset) - from), offset)

/** How many characters' worth of words `after` no longer has, wherever they stood. It takes linear time. */
export const charactersRemoved = (before: string, after: string): number => {
  const shorter = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < shorter && before[head] === after[head]) head++
  while (tail < shorter - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++
  const middleOf = (text: string) => wordsOf(text.slice(head, text.length - tail)).map((found) => found.trim())
  const counts = new Map<string, number>()
  for (const found of middleOf(before)) counts.set(found, (counts.get(found) ?? 0) + 1)
  for (const found of middleOf(after)) counts.set(found, (counts.get(found) ?? 0) - 1)
  return counts.entries().reduce((sum, [found, count]) => sum + Math.max(count, 0) * found.length, 0)
}

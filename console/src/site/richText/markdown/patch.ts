/**
 * Carries an edit over to a block's own source. The block as the editor would write it, before and after the edit, shows
 * what changed. Lining the first up with the source shows where that is, whatever else the source spells its own way.
 */
import { changedRuns, type Run } from "./runs.ts"
import { markdown } from "./tokens.ts"

const pieces = (text: string): Array<string> =>
  text.match(/[\p{L}\p{N}\p{M}]+|\r\n|[ \t]+|-+|\\[!-/:-@[-`{-~]|&#?\w+;|[^]/gu) ?? []

/** The same for different spellings of one thing. */
const keyOf = (piece: string): string => {
  const first = piece[0]!
  if (first === "\\" || first === "&") return markdown.utils.unescapeAll(piece)
  return { " ": " ", "\t": " ", "\r": "\n", "-": "-", _: "*" }[first] ?? piece
}

/** A word is there twice, so that the diff would rather match it than a space. */
const weighted = (all: ReadonlyArray<string>) =>
  all.flatMap((piece, index) => [
    { key: keyOf(piece), index },
    ...(/^[\p{L}\p{N}]/u.test(piece) ? [{ key: `${piece} again`, index }] : []),
  ])

/** For each piece of `written`, the index of the same piece in `source`, or -1. */
const alignment = (written: ReadonlyArray<string>, source: ReadonlyArray<string>): Array<number> => {
  const [ours, theirs] = [weighted(written), weighted(source)]
  const places = written.map(() => -1)
  let [at, shift] = [0, 0]
  const matchUpTo = (end: number) => {
    for (; at < end; at++) places[ours[at]!.index] = theirs[at + shift]!.index
  }
  for (const { from, to, newTo } of changedRuns(ours, theirs, (a, b) => a.key === b.key)) {
    matchUpTo(from)
    ;[at, shift] = [to, newTo - to]
  }
  matchUpTo(ours.length)
  return places
}

/** Adding "b " to "a c" may be seen as "b " after the space or " b" before it. Gives the furthest one to either side. */
const slid = (
  runs: ReadonlyArray<Run>,
  before: ReadonlyArray<string>,
  after: ReadonlyArray<string>,
  by: -1 | 1,
): Array<Run> =>
  runs.map((run, index) => {
    let { from, to, newFrom, newTo } = run
    const [texts, size] = from === to ? [after, newTo - newFrom] : [before, to - from]
    const room = by < 0 ? from - (runs[index - 1]?.to ?? 0) : (runs[index + 1]?.from ?? before.length) - to
    for (let moved = 0; moved < room && (from === to || newFrom === newTo); moved++) {
      const start = (from === to ? newFrom : from) + Math.min(by, 0)
      if (texts[start] !== texts[start + size]) break
      ;[from, to, newFrom, newTo] = [from + by, to + by, newFrom + by, newTo + by]
    }
    return { from, to, newFrom, newTo }
  })

/** Gives the likely results, which the caller must read back to find one that is right. */
export function* patched(source: string, written: string, rewritten: string, lineEnd: string): Generator<string> {
  const [own, before, after] = [pieces(source), pieces(written), pieces(rewritten)]
  const places = alignment(before, own)
  const endOfLast = (index: number): number => (places.findLast((place, at) => at < index && place >= 0) ?? -1) + 1
  const startOfNext = (index: number): number => places.find((place, at) => at >= index && place >= 0) ?? own.length
  const runs = changedRuns(before, after)

  for (const [by, side] of [
    [-1, endOfLast],
    [1, startOfNext],
    [-1, startOfNext],
    [1, endOfLast],
  ] as const) {
    let [text, at] = ["", 0]
    for (const { from, to, newFrom, newTo } of slid(runs, before, after, by)) {
      const start = from === to ? side(from) : places[from]! >= 0 ? places[from]! : endOfLast(from)
      const end = from === to ? start : places[to - 1]! >= 0 ? places[to - 1]! + 1 : startOfNext(to)
      text += own.slice(at, start).join("") + after.slice(newFrom, newTo).join("").replaceAll("\n", lineEnd)
      at = Math.max(at, end)
    }
    yield text + own.slice(at).join("")
  }
}

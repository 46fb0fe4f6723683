import * as TextDiff from "effect/TextDiff"
import type { Comparison } from "../../../services/site/api/HistoryApi.ts"

export type Hunks = Comparison["differences"][number]["hunks"]

const kinds = { Equal: "same", Delete: "removed", Insert: "added" } as const

// Past this many edits the rest is shown as replaced, which keeps a total rewrite from taking quadratic time.
const maxEdits = 2_000

/** The lines that differ, with their changed parts marked and two lines around them. */
export const hunksOf = (before: string, after: string): Hunks =>
  TextDiff.hunks(TextDiff.lines(before, after, { maxEdits }), { context: 2, inline: true, inlineMaxEdits: 300 }).map(
    (hunk) => ({
      line: hunk.afterStart,
      lines: hunk.lines.map(({ _tag, text, ranges = [] }) => ({ kind: kinds[_tag], text, ranges })),
    }),
  )

/** A field's value as text that can be compared line by line. */
export const asText = (value: unknown): string =>
  typeof value === "string" ? value : value === undefined ? "" : JSON.stringify(value, null, 2)

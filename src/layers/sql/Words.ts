import * as Arr from "effect/Array"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { folded } from "../../lib/platform/Folding.ts"

const charsFrom = (first: number, last: number): Array<string> =>
  Arr.range(first, last).map((code) => String.fromCodePoint(code))

const printableAscii = charsFrom(0x20, 0x7e).join("")
const accentedLatin = [...charsFrom(0xc0, 0x24f), ...charsFrom(0x1e00, 0x1eff)]
const combiningAccents = charsFrom(0x300, 0x36f).join("")

export const wordsOf = (typed: string): ReadonlyArray<string> =>
  typed.normalize("NFC").split(/\s+/).filter(Boolean).slice(0, 20)

/**
 * SQLite folds only ASCII, so this folds the rest by hand. Each row replaces one more character throughout the text: by
 * the letter that it folds to if that is among `letters`, by nothing if it is a loose accent, and otherwise by a space.
 */
const foldingSteps = (sql: SqlClient, text: Fragment, letters: string): Fragment => {
  const wanted = new Set(letters)
  const variants = [...accentedLatin, ...Array.from(wanted, (letter) => letter.toUpperCase())].filter((char) =>
    wanted.has(folded(char)),
  )
  const [from, to] = [variants.join("") + combiningAccents, ` ${variants.map(folded).join("")}`]
  const next = sql`substr(ltrim(text, ${printableAscii + letters}), 1, 1)`
  return sql`
    WITH RECURSIVE steps (text) AS (
      SELECT lower(${text}) UNION SELECT replace(text, ${next}, substr(${to}, instr(${from}, ${next}) + 1, 1)) FROM steps)
    SELECT text FROM steps`
}

/** The condition that `text` holds each word that someone typed, whatever its case and accents. None without words. */
export const holdsWords = (sql: SqlClient, text: Fragment, typed: string): ReadonlyArray<Fragment> => {
  const words = wordsOf(typed).map(folded)
  if (words.length === 0) return []
  const allIn = (haystack: Fragment): Fragment => sql.and(words.map((word) => sql`instr(${haystack}, ${word})`))
  return [
    sql`(${allIn(sql`lower(${text})`)} OR (${text} GLOB '*[^ -~]*' AND EXISTS (
          SELECT 1 FROM (${foldingSteps(sql, text, words.join(""))}) WHERE ${allIn(sql`text`)})))`,
  ]
}

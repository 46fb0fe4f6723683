import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"

// SQLite folds the case of ASCII only, so each letter becomes a class of its two cases. A pattern may have 50 bytes.
const caseless = (word: string): string => {
  let pattern = ""
  for (const char of word) {
    const next = `[${char.toLowerCase()}${char.toUpperCase()}]`
    if (new TextEncoder().encode(pattern + next).length > 48) break
    pattern += /\p{L}/u.test(char) ? next : "?"
  }
  return `*${pattern}*`
}

export const wordsOf = (typed: string): ReadonlyArray<string> =>
  typed.normalize("NFC").split(/\s+/).filter(Boolean).slice(0, 20)

/** A condition for each word that someone typed: `text` holds it, in either case. */
export const holdsWords = (sql: SqlClient, text: Fragment, typed: string): ReadonlyArray<Fragment> =>
  wordsOf(typed).map((word) =>
    /^\p{ASCII}*$/u.test(word)
      ? sql`instr(lower(${text}), ${word.toLowerCase()})`
      : sql`(instr(${text}, ${word}) OR ${text} GLOB ${caseless(word)})`,
  )

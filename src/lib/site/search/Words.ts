/** Text on its way into the index, queries, and snippets on their way out. */
import { escapeHtml } from "../markup/Escaping.ts"

/** A row in D1 may have 2 MB. */
export const maxIndexedBytes = 1_500_000
const maxQueryWords = 32

// Scripts that put no space between words, or join particles to them.
const unspacedScripts = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const unspacedLetter = new RegExp(String.raw`(?=[\p{L}\p{N}])[${unspacedScripts}]\p{M}*`, "gu")
const word = /[\p{L}\p{N}\p{M}\p{Co}]+/gu

/**
 * Each letter of an unspaced script becomes a word of its own, set off by tabs. A query for several is then a phrase,
 * and finds them wherever they stand together, whether or not a dictionary would end a word there.
 */
const separated = (text: string): string =>
  text
    .toWellFormed()
    .normalize("NFC")
    .replace(/\p{Variation_Selector}/gu, "")
    .replace(/\p{Cc}/gu, " ")
    .replace(unspacedLetter, "\t$&\t")
    .replaceAll("\t\t", "\t")

export const indexable = (text: string): string => {
  const whole = separated(text)
  if (whole.length * 3 <= maxIndexedBytes) return whole
  // The text travels as JSON, where each of these takes two bytes.
  const spare = whole.match(/["\\\t]/g)?.length ?? 0
  const buffer = new Uint8Array(Math.max(maxIndexedBytes - spare, maxIndexedBytes / 2))
  return whole.slice(0, new TextEncoder().encodeInto(whole, buffer).read)
}

export interface Query {
  /** For FTS5. It holds only letters and digits in quotes, so nothing that was typed can be syntax. */
  readonly match: string
  /** What was typed between spaces, each part as its words: `20.04` is two words that must stand together. */
  readonly phrases: ReadonlyArray<ReadonlyArray<string>>
  /** The longest part, as it would stand in the index. A snippet is cut where this is. */
  readonly anchor: string
}

/** Undefined if it has no letter or digit. */
export const parseQuery = (typed: string): Query | undefined => {
  const parts = [...new Set(typed.split(/\s+/))].map(separated).filter((part) => part.search(word) >= 0)
  const phrases = parts.slice(0, maxQueryWords).map((part) => part.match(word) ?? [])
  const [longest] = parts.toSorted((a, b) => b.length - a.length)
  if (longest === undefined) return undefined
  return {
    phrases,
    match: phrases.map((words) => `"${words.join(" ")}"`).join(" "),
    anchor: longest.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}\p{M}]+$/gu, "").toLowerCase(),
  }
}

/** How many characters the index hands over before and from the anchor. */
export const snippetWindow = { before: 70, length: 240 }

const plainLetter = (char: string): string => {
  if (char.search(word) < 0) return " ".repeat(char.length)
  const plain = char
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
  return plain.length === char.length ? plain : char
}

/** Lower case without accents, with a space for whatever parts words. Every character keeps its place. */
const folded = (text: string): string =>
  text
    .replace(/\P{ASCII}/gu, plainLetter)
    .replace(/[^a-zA-Z0-9 \x80-\uffff]/g, " ")
    .toLowerCase()

/** Gives a function from a window of indexed text to HTML, with whole words only and the query's phrases marked. */
export const snippetMaker = ({ phrases }: Query): ((window: string, cutAtStart: boolean) => string) => {
  const wanted = new RegExp(
    `(?<![^ ])(?:${phrases.map((words) => words.map(folded).join(" +")).join("|")})(?![^ ])`,
    "g",
  )
  return (window, cutAtStart) => {
    const cutAtEnd = window.length >= snippetWindow.length
    const from = cutAtStart ? window.search(/\s/) + 1 : 0
    const to = cutAtEnd ? Math.max(window.lastIndexOf(" "), window.lastIndexOf("\t")) : -1
    const text = window.slice(from, to > from ? to : undefined)
    let html = ""
    let written = 0
    for (const match of folded(text).matchAll(wanted)) {
      html += escapeHtml(text.slice(written, match.index))
      written = match.index + match[0].length
      html += `<mark>${escapeHtml(text.slice(match.index, written))}</mark>`
    }
    html = (html + escapeHtml(text.slice(written))).replaceAll("\t", "")
    return `${cutAtStart ? "…" : ""}${html}${cutAtEnd && !html.endsWith("…") ? "…" : ""}`
  }
}

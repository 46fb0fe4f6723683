/** Text written so that Markdown reads it as that text. */
import { markdown } from "./tokens.ts"

export const entity = (character: string): string => `&#${character.charCodeAt(0)};`

export const special = /[\\`*[\]]|<(?!$)|~(?=~)|(?<=~)~|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)/gu
export const everySpecial = /[\\`*[\]<~_&]|:(?=\/\/)/g

export const escaped = (text: string, pattern: RegExp = special): string =>
  text.replace(pattern, "\\$&").replace(/[\r\n]/g, entity)

/** A backslash in a bare address would become part of the link. */
export const aroundAddresses = (word: string): string => {
  let [written, at] = ["", 0]
  for (const { index, lastIndex, raw } of (word.includes(":") && markdown.linkify.match(word)) || []) {
    written += escaped(word.slice(at, index)) + raw
    at = lastIndex
  }
  return written + escaped(word.slice(at))
}

/** At the start of a line, these would begin a heading, list, quotation or table. */
export const atLineStart = (word: string): string =>
  /^(?:>|(?:#+|\+|[-=|:]+)$)/.test(word) ? `\\${word}` : word.replace(/^(\d+)([.)])$/, "$1\\$2")

export const codeSpan = (code: string): string => {
  const runs = new Set(code.match(/`+/g))
  let ticks = "`"
  while (runs.has(ticks)) ticks += "`"
  const pad = /^`|`$|^ .*[^ ].* $/.test(code) ? " " : ""
  return ticks + pad + code.replace(/[\r\n]/g, " ") + pad + ticks
}

export const destinationOf = (url: string, title: string): string => {
  const address = escaped(url, /[\\()<>]|&(?=#?\w+;)/g)
  const enclosed = /[ \p{Cc}]/u.test(address) || (address === "" && title !== "") ? `<${address}>` : address
  return `(${enclosed}${title && ` "${escaped(title, /[\\"]|&(?=#?\w+;)/g)}"`})`
}

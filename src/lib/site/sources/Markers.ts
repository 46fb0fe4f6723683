/** A paywall often starts at a mark in the text, which its plugin looks for as it shows the page. */
import { isLayout, isPagePart, namesGate, soundsRestricting } from "./Restrictions.ts"

/** Those of editors, generators, linters and advertising, which keep no text from a reader. */
const harmless =
  /^(?:wp:|kg-|more|nextpage|noteaser|pagebreak|break|cut|truncate|(?:end|start)[-_]?(?:fragment|excerpt)?$|todo|fixme|toc|doctoc|prettier|markdownlint|vale|c?spell|[a-z]+lint|all-contributors|google|adsense|ezoic|noindex|noopt|nocache|email_off|themify|divi:)/i

const reason = (marker: string): string => `The text after its marker ${marker} may have been for some readers only.`

/** A comment that is one name is written for a program, and is held unless it is known. A phrase is a note. */
export const commentHolds = (comment: string, textAfter: string): Array<string> => {
  const text = /^<!--\s*([^]{1,100}?)\s*-->$/.exec(comment)?.[1]
  if (text === undefined || /^\/?(?:wp:|kg-)/.test(text) || !/\S/.test(textAfter)) return []
  const word = /^\p{L}[\p{L}\d_:-]*(?=$|\s+[\w-]+=)/u.exec(text)?.[0]
  const isName = word !== undefined && word.split(/[-_]+/).length <= 4
  const isUnknown = isName && (soundsRestricting(word) || !(harmless.test(word) || isLayout(word) || isPagePart(word)))
  return isUnknown || (namesGate(text) && text.split(/\s+/).length <= 6) ? [reason(`<!--${word ?? text}-->`)] : []
}

const placeholder =
  /(?<=^|>)[ \t]*([_%#=~@+{-]{2,9} ?(\p{L}[\p{L}\d_ -]{2,60}?) ?[_%#=~@+}-]{2,9})[ \t]*(?=<(?!\/code)|$)/gmu

/** For a word between signs that stands alone, as `___NAME_OF_PLUGIN___` does. */
export const placeholderHolds = (text: string): Array<string> =>
  [...text.matchAll(placeholder)].flatMap(([, whole = "", name = ""]) =>
    namesGate(name) || /^[A-Z]+(?:_[A-Z]+)+$/.test(name) ? reason(whole) : [],
  )

export const markerHolds = (html: string): Array<string> => [
  ...html
    .matchAll(/<!--[^<>]{1,200}-->/g)
    .flatMap(({ 0: comment, index }) => commentHolds(comment, html.slice(index + comment.length))),
  ...placeholderHolds(html),
]

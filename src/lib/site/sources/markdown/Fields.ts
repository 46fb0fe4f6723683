/** The parts of a document that front matter gives under the same few names, whichever the generator. */
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import type { EntrySeo, Term } from "../Items.ts"
import { Facts } from "./FrontMatter.ts"
import type { Generator } from "./Layout.ts"

/** "Ann Lee, Bob Roy and Cy Fox" is three people. "Ann Lee, Jr." and "Research and Development" are one each. */
const authorsIn = (text: string): Array<string> => {
  const listed = text.split(
    /[,;、](?!\s*(?:jr|sr|i{2,3}|iv|ph\.? ?d|m\.?d|esq|inc|ltd|llc|co)\.?\s*(?:,|$))(?![^()]*\))/i,
  )
  return listed.flatMap((part) => {
    const names = part
      .trim()
      .replace(/^(?:and|&) /, "")
      .split(/ (?:and|&) /)
    return listed.length > 1 || names.every((name) => name.includes(" ")) ? names.filter(Boolean) : part.trim()
  })
}

export const termsOf = (facts: Facts, generator: Generator): Array<Term> => {
  const separator = generator === "jekyll" ? /\s*,\s*|\s+/ : /,/
  // Eleventy marks its posts with a tag.
  const tags = facts
    .list(["tags", "tag"], separator)
    .filter((name) => generator !== "eleventy" || !/^posts?$/.test(name))
  // Jekyll splits `categories` at spaces, and takes `category` whole.
  const categories = [...facts.list(["categories"], separator), ...facts.list(["category"], /,/)]
  // A list has its names apart already.
  const authors = ["authors", "author"].flatMap((name) =>
    typeof facts.peek(name) === "string" ? authorsIn(facts.text(name)?.slice(0, 2000) ?? "") : facts.list([name]),
  )
  return [
    ...tags.map((name): Term => ({ kind: "tags", name })),
    ...[...new Set(categories)].map((name): Term => ({ kind: "categories", name })),
    ...[...new Set(authors)].map((name): Term => ({ kind: "authors", name })),
  ]
}

/** Lifts `seo: {title: …}` to `seo_title`, so that what is not understood in such a table is still reported. */
export const withSeoLifted = (data: Readonly<Record<string, unknown>>): Facts => {
  const { seo, ...rest } = data
  return new Facts(
    Predicate.isObject(seo)
      ? { ...Object.fromEntries(Object.entries(seo).map(([name, value]) => [`seo_${name}`, value])), ...rest }
      : data,
  )
}

/** `summary` is what the document has as such. A description that differs from it was for search engines. */
export const seoOf = (facts: Facts, summary: string | undefined): EntrySeo | undefined => {
  const isSet = (name: string, to: boolean) => facts.isFlag(name) && facts.flag(name) === to
  const description = facts.text("seoDescription", "metaDescription", "description")
  const noindex = [
    ...["noindex", "seoNoindex", "robotsNoIndex"].map((name) => isSet(name, true)),
    ...["robots", "seoRobots", "metaRobots"].map((name) => /\b(?:noindex|none)\b/i.test(facts.list([name]).join())),
    // A number under this name is a position.
    !/^\d/.test(facts.peekText("index")) && isSet("index", false),
    isSet("robots", false),
  ].includes(true)
  const seo = Object.entries({
    title: facts.text("seoTitle", "metaTitle"),
    description: description === summary ? undefined : description,
    canonical: facts.text("canonical", "canonicalUrl", "canonicalLink", "seoCanonical", "seoCanonicalUrl"),
    image: facts.text(
      "ogImage",
      "socialImage",
      "shareImage",
      "seoImage",
      "metaImage",
      "socialMediaCard",
      "twitterImage",
    ),
    noindex: noindex || undefined,
  }).filter(([, value]) => value !== undefined)
  return seo.length === 0 ? undefined : Object.fromEntries(seo)
}

/** They choose how a generator draws a page, which is the theme's work here. */
export const layoutNames =
  /^(?:layout|template|page_template|templateEngineOverride|render_with_liquid|eleventyComputed|cascade|_?build|outputs)$/i

/** Call it last: it gives what nothing else has asked for. */
export const customOf = (facts: Facts): Record<string, Schema.Json> | undefined => {
  const values = facts.unused().filter(([name]) => !layoutNames.test(name))
  // Dates become text. A YAML alias can make a value hold itself, and such a one cannot be kept.
  const asJson = (value: unknown): Schema.Json => {
    try {
      return JSON.parse(JSON.stringify(value)) as Schema.Json
    } catch {
      return String(value)
    }
  }
  return values.length === 0 ? undefined : Object.fromEntries(values.map(([name, value]) => [name, asJson(value)]))
}

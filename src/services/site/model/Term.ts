import * as Schema from "effect/Schema"
import { slugify } from "./Paths.ts"

export const TermKind = Schema.Literals(["tags", "categories", "authors"])
export type TermKind = typeof TermKind.Type

/** A tag, category or author. Its id is `<kind>/<slug>`, and its listing is at that path. */
export const Term = Schema.Struct({ name: Schema.String, description: Schema.String })
export type Term = typeof Term.Type

// Without these, C, C++ and C# would be one tag.
const spellOut = (name: string): string => name.replaceAll("+", " plus ").replace(/(?<=\p{L})#/gu, " sharp ")

/** A name with no letter or digit, such as an emoji, is spelled in code points. */
export const termId = (kind: TermKind, name: string): string =>
  `${kind}/${slugify(spellOut(name)) || Array.from(name.trim(), (char) => char.codePointAt(0)?.toString(16)).join("-")}`

export const termKindOf = (id: string): TermKind => id.slice(0, id.indexOf("/")) as TermKind

export const isNamed = (term: { readonly id: string; readonly state: Term }, kind: TermKind, name: string): boolean =>
  termKindOf(term.id) === kind && term.state.name.toLowerCase() === name.trim().toLowerCase()

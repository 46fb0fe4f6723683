/** What a field type declares. Saving, migrating, searching and rendering all follow from it. */
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type { Field, Reading } from "../../../services/site/model/Collection.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import type * as MarkupModule from "../markup/Markup.ts"
import type { Block } from "./blocks.ts"
import type { FieldType } from "./FieldTypes.ts"

/** The Markdown and HTML parsers are passed in, so that listing the types does not load them. */
export type Markup = typeof MarkupModule

/** Undefined is no value. A failure completes a sentence that begins with the value. */
export type Converted = Result.Result<Schema.Json | undefined, string>

/** A rule converts a value without losing anything, or fails. */
export type Rule<From> = (value: From, reading: Reading, markup: Markup) => Converted
export type Rules<From> = Partial<Record<FieldType, Rule<From>>>

export interface Definition<Value extends Schema.Json> {
  readonly label: string
  /** The TypeScript type of its value in the public API, in the terms of `client/src/content.ts`. "string" by default. */
  typeScript?(field: Pick<Field, "options" | "collection">): string
  /** The value as it is stored, or what was expected in its place. */
  check(value: unknown, field: Pick<Field, "options">): Result.Result<Value, string>
  /** What a form's text means. Without this, an empty box clears the field. */
  readonly fromForm?: (text: string) => string | null
  readonly fromText: Rule<string>
  /** What it can be migrated to, given every type's `fromText` and a way to ask for another type's rule. */
  conversions(fromText: Required<Rules<string>>, rule: (from: FieldType, to: FieldType) => Rule<never>): Rules<Value>
  /** What search and excerpts read. It is markup unless `format` is "text". */
  words?(value: Value): { readonly format: "text" | "markdown" | "html"; readonly source: string }
  /** Its opening can be a document's excerpt. */
  readonly isProse?: boolean
  /** Two people's changes to different words or items of a value are both kept. Any other value is chosen whole. */
  readonly mergesInParts?: boolean
  /** Queries can filter by it, reading what they compare it with as this. They can sort by it unless it is a list. */
  readonly comparedAs?: "text" | "number" | "boolean" | "time" | undefined
  readonly isList?: boolean
  /** Lists leave it out unless it is asked for by name. */
  readonly isLong?: boolean
  /** Its value, or each item of its list, is the id of an entity of this kind. */
  readonly target?: "document" | "media"
  /** The key of a field's definition that only this type has. */
  readonly setting?: "options" | "collection"
  toHtml?(
    value: Value,
    render: { markdown(source: string): string; html(source: string): string; block(block: Block): string },
  ): string
  forTheme?(value: Value, format: { time(millis: number): Schema.Json }): Schema.Json
  /** A plugin's blocks may not have fields of this type. */
  readonly notInBlocks?: boolean
  /** What a theme is tried with before it is installed. */
  readonly sample?: Value
}

export const expect = <Value>(value: unknown, holds: boolean, expected: string): Result.Result<Value, string> =>
  holds ? Result.succeed(value as Value) : Result.fail(expected)

export const isShortText = (value: unknown): value is string =>
  typeof value === "string" && value.length <= limits.textLength

export const same: Rule<Schema.Json> = Result.succeed

export const unlessBlank =
  (rule: Rule<string>): Rule<string> =>
  (text, ...rest) =>
    text.trim() === "" ? Result.succeed(undefined) : rule(text.trim(), ...rest)

/** The rules of another type, for values that `first` can turn into that type. */
export const via = <From, Via>(
  first: (value: From, reading: Reading, markup: Markup) => Result.Result<Via, string>,
  rules: Rules<Via>,
  targets = Object.keys(rules) as ReadonlyArray<FieldType>,
): Rules<From> =>
  Object.fromEntries(
    targets.map((target): [FieldType, Rule<From>] => [
      target,
      (value, ...rest) => Result.flatMap(first(value, ...rest), (between) => rules[target]!(between, ...rest)),
    ]),
  )

/** The conversions of a type that has one exact spelling as text. */
export const spelled = (fromText: Rules<string>): Rules<string | number | boolean> => ({
  ...via((value) => Result.succeed(String(value)), fromText, ["text", "longText", "markdown", "html", "select"]),
  textList: (value) => Result.succeed([String(value)]),
  json: same,
})

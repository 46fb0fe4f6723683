/** A document's words without their markup, for excerpts and search. */
import type * as Schema from "effect/Schema"
import { type Block, type Collection, type Field, type FieldType, titleField } from "./Collection.ts"
import { htmlToText, markdownToText, oneLine } from "./Markup.ts"

type Values = Readonly<Record<string, Schema.Json>>

const excerptLength = 240

/** An id, an address, or a choice such as "warning". */
const isNotProse = (value: string): boolean => /^(?:[a-z0-9_-]+|https?:\S+)$/.test(value)

export const blockSource = ({ data }: Block): string =>
  Object.entries(data)
    .flatMap(([name, value]) => (typeof value === "string" && (name === "text" || !isNotProse(value)) ? value : []))
    .join("\n\n")

/** Reads at most `sourceLength` characters of the value. */
const plainTextOf = (type: FieldType, value: Schema.Json | undefined, sourceLength = Infinity): string => {
  if (value === undefined) return ""
  switch (type) {
    case "text":
    case "longText":
    case "select":
      return (value as string).slice(0, sourceLength)
    case "textList":
      return (value as ReadonlyArray<string>).join(", ").slice(0, sourceLength)
    case "markdown":
      return markdownToText((value as string).slice(0, sourceLength))
    case "html":
      return htmlToText((value as string).slice(0, sourceLength))
    case "blocks":
      return plainTextOf("markdown", (value as ReadonlyArray<Block>).map(blockSource).join("\n\n"), sourceLength)
    default:
      return ""
  }
}

/** The words of every field but the title, from at most `sourceLength` characters of each. */
export const bodyTextOf = (collection: Collection, values: Values, sourceLength: number): string =>
  collection.fields
    .filter((field) => field !== titleField(collection))
    .map((field) => plainTextOf(field.type, values[field.id], sourceLength))
    .filter(Boolean)
    .join(" ")

const prose: ReadonlyArray<FieldType> = ["longText", "markdown", "html", "blocks"]

export const feedsExcerpt = ({ name, type }: Field): boolean => name === "summary" || prose.includes(type)

/** The field named `summary`, or else the opening of the first prose field that has words. */
export const excerptOf = ({ fields }: Collection, values: Values): string => {
  const candidates = [
    ...fields.filter(({ name }) => name === "summary"),
    ...fields.filter(({ type }) => prose.includes(type)),
  ]
  for (const field of candidates) {
    const text = oneLine(plainTextOf(field.type, values[field.id], 3_000))
    if (text.length > excerptLength)
      return `${text.slice(0, excerptLength).replace(/ \S*$|\p{Cs}$/u, "")}…`.toWellFormed()
    if (text !== "") return text.toWellFormed()
  }
  return ""
}

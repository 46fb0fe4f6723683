/** How a value of one field type becomes a value of another. A rule keeps all that the value said, or refuses. */
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { escapeHtml, parseBody, toMarkdown } from "../sources/HtmlToMarkdown.ts"
import { type Block, type Field, FieldType, type Reading } from "./Collection.ts"
import { readBoolean, readDateTime, readList, readNumber } from "./ConversionsOfText.ts"
import { checkValue } from "./FieldValues.ts"
import { htmlToText, markdownToHtml } from "./Markup.ts"

/** Undefined is no value. A failure completes a sentence that begins with the value. */
export type Converted = Result.Result<Schema.Json | undefined, string>

type Rule<From> = (value: From, reading: Reading) => Converted
type Rules<From> = Partial<Record<FieldType, Rule<From>>>

const same: Rule<Schema.Json> = Result.succeed

/** The rules of another type, for values that `first` can turn into that type. */
const by = <From, Via>(
  first: (value: From, reading: Reading) => Result.Result<Via, string>,
  rules: Rules<Via>,
  targets = Object.keys(rules) as ReadonlyArray<FieldType>,
): Rules<From> =>
  Object.fromEntries(
    targets.map((target) => [
      target,
      (value: From, reading: Reading) => Result.flatMap(first(value, reading), (via) => rules[target]!(via, reading)),
    ]),
  )

const unlessBlank =
  (rule: Rule<string>): Rule<string> =>
  (text, reading) =>
    text.trim() === "" ? Result.succeed(undefined) : rule(text.trim(), reading)

const oneLine: Rule<string> = (text) =>
  /[\r\n]/.test(text.trim())
    ? Result.fail("has more than one line")
    : Result.succeed(/[\r\n]/.test(text) ? text.trim() : text)

const paragraphs = (text: string): string =>
  text
    .trim()
    // Without the look behind, a long run of spaces would be scanned again from each of them.
    .split(/(?<![ \t])(?:[ \t]*\r?\n){2,}/)
    .map((paragraph) => `<p>${escapeHtml(paragraph).replace(/\r?\n/g, "<br>")}</p>`)
    .join("\n")

/** Where the two blocks of prose that every theme shows keep their source. */
const sourceKey = { markdown: "text", html: "html" }

const block =
  (type: "markdown" | "html"): Rule<string> =>
  (text) =>
    Result.succeed(text.trim() === "" ? [] : [{ type, data: { [sourceKey[type]]: text } }])

const fromText: Rules<string> = {
  text: oneLine,
  longText: same,
  markdown: same,
  html: unlessBlank((text) => Result.succeed(paragraphs(text))),
  number: unlessBlank(readNumber),
  boolean: unlessBlank(readBoolean),
  dateTime: unlessBlank(readDateTime),
  select: unlessBlank(oneLine),
  textList: readList,
  url: unlessBlank(same),
  media: unlessBlank((text) =>
    Result.fromNullishOr(
      /^(?:\/media\/)?(media_[0-9a-z]{26})(?:\/|$)/.exec(text)?.[1],
      () => "is not the id or path of a media file",
    ),
  ),
  reference: unlessBlank((text) =>
    /^doc_\w+$/.test(text) ? Result.succeed(text) : Result.fail("is not a document's id"),
  ),
  json: unlessBlank((text) =>
    /^[[{]/.test(text)
      ? Result.try({ try: () => JSON.parse(text), catch: () => "begins like JSON but is not" })
      : Result.succeed(text),
  ),
  blocks: block("markdown"),
}

const words = (html: string, { stripMarkup }: Reading): Result.Result<string, string> => {
  const [, tag] = /<(?!(?:p|br) ?\/?>)([a-z][\w-]*|!--)/i.exec(html) ?? []
  if (tag !== undefined && !stripMarkup) return Result.fail(`would lose its <${tag}>; say that markup may be stripped`)
  const parts = html.split(/<\/(?:p|h[1-6]|li|div|blockquote|pre|tr)>/i)
  const lines = parts.map((part) =>
    part
      .split(/<br ?\/?>/i)
      .map(htmlToText)
      .join("\n")
      .trim(),
  )
  return Result.succeed(lines.filter(Boolean).join("\n\n"))
}

const htmlAsMarkdown = (html: string, { stripMarkup }: Reading): Result.Result<string, string> => {
  const losses: Array<string> = []
  const markdown = toMarkdown(parseBody(html, (loss) => losses.push(loss)))
  return losses.length === 0 || stripMarkup
    ? Result.succeed(markdown)
    : Result.fail(`would not stay whole (${losses[0]}); say that markup may be stripped`)
}

/** Blocks of prose, each in the form that `write` gives for its type. Any other block has no such form. */
const joinedBlocks =
  (write: Record<"markdown" | "html", (text: string, reading: Reading) => Result.Result<string, string>>) =>
  (blocks: ReadonlyArray<Block>, reading: Reading): Result.Result<string, string> =>
    Result.all(
      blocks.map(({ type, data }) =>
        (type === "markdown" || type === "html") && typeof data[sourceKey[type]] === "string"
          ? write[type](data[sourceKey[type]] as string, reading)
          : Result.fail(`has a block of the type "${type}", which only blocks or JSON can hold`),
      ),
    ).pipe(Result.map((parts) => parts.join("\n\n")))

const rendered = (markdown: string): Result.Result<string, string> => markdownToHtml(markdown)

const onlyItem = ([item = "", ...more]: ReadonlyArray<string>): Result.Result<string, string> =>
  more.length === 0 ? Result.succeed(item) : Result.fail("has more than one item")

const joined = (items: ReadonlyArray<string>, separator: string): Converted =>
  items.length > 1 && items.some((item) => item.includes(separator.trim() || separator))
    ? Result.fail(`has ${JSON.stringify(separator.trim() || separator)} inside an item; say another separator`)
    : Result.succeed(items.join(separator))

const bullets = (items: ReadonlyArray<string>): string =>
  items.length === 0 ? "" : `<ul>${items.map((item) => `<li>${escapeHtml(item)}</li>`).join("")}</ul>`

/** For types that have one exact spelling as text. */
const spelled: Rules<string | number | boolean> = {
  ...by((value) => Result.succeed(String(value)), fromText, ["text", "longText", "markdown", "html", "select"]),
  textList: (value) => Result.succeed([String(value)]),
  json: same,
}

/** JSON that already has the shape of another type is that type's value. */
const fromJson =
  (target: FieldType): Rule<Schema.Json> =>
  (value, reading) => {
    if (typeof value === "string") return fromText[target]!(value, reading)
    if (typeof value === "number" || typeof value === "boolean") {
      return convertValue(typeof value === "number" ? "number" : "boolean", target, value, reading)
    }
    if (target === "textList" || target === "blocks") return Result.succeed(value)
    return target === "text" || target === "longText"
      ? Result.succeed(JSON.stringify(value, null, target === "text" ? 0 : 2))
      : Result.fail("is a list or an object")
  }

const registry: Record<FieldType, Rules<never>> = {
  text: fromText,
  longText: fromText,
  select: { ...fromText, textList: spelled.textList!, json: same },
  markdown: { ...fromText, html: rendered, json: same },
  html: { ...by(words, fromText), markdown: htmlAsMarkdown, blocks: block("html"), json: same },
  number: {
    ...spelled,
    boolean: (number: number) => readBoolean(String(number)).pipe(Result.mapError(() => "is not 1 or 0")),
  },
  boolean: { ...spelled, number: (truth: boolean) => Result.succeed(Number(truth)) },
  dateTime: spelled,
  url: { ...spelled, media: fromText.media! },
  media: { ...spelled, url: (id: string) => Result.succeed(`/media/${id}/file`) },
  reference: spelled,
  textList: {
    ...by(onlyItem, fromText, ["number", "boolean", "dateTime", "select", "url", "media", "reference"]),
    text: (items: ReadonlyArray<string>, { separator = ", " }) => joined(items, separator),
    longText: (items: ReadonlyArray<string>, { separator = "\n" }) => joined(items, separator),
    markdown: (items: ReadonlyArray<string>, reading) => htmlAsMarkdown(bullets(items), reading),
    html: (items: ReadonlyArray<string>) => Result.succeed(bullets(items)),
    json: same,
  },
  blocks: {
    markdown: joinedBlocks({ markdown: Result.succeed, html: htmlAsMarkdown }),
    html: joinedBlocks({ markdown: rendered, html: Result.succeed }),
    ...by(joinedBlocks({ markdown: Result.succeed, html: words }), fromText, ["text", "longText"]),
    json: same,
  },
  json: Object.fromEntries(FieldType.literals.map((target) => [target, fromJson(target)])),
}

/** The types that a field of this type can be migrated to. */
export const targetsOf = (from: FieldType): ReadonlyArray<FieldType> =>
  FieldType.literals.filter((to) => to !== from && registry[from][to] !== undefined)

/** `value` must be one that a field of the type `from` may hold. */
export const convertValue = (from: FieldType, to: FieldType, value: Schema.Json, reading: Reading): Converted =>
  from === to
    ? Result.succeed(value)
    : (registry[from][to]?.(value as never, reading) ?? Result.fail(`is ${from}, which cannot become ${to}`))

/** The outcome of a conversion, if the field may hold it. Whether an id names something is not checked here. */
export const fitTo = (field: Field, converted: Converted): Converted =>
  Result.flatMap(converted, (value) =>
    value === undefined || value === null
      ? Result.succeed(undefined)
      : Result.mapError(checkValue(field, value), (expected) => `is not ${expected.replace(/^Expected /, "")}`),
  )

const shownLength = 80

/** A value as messages and dry runs quote it. */
export const quoteValue = (value: Schema.Json | undefined): string => {
  const json = JSON.stringify(typeof value === "string" ? value.slice(0, shownLength) : value) ?? "nothing"
  return json.length > shownLength ? `${json.slice(0, shownLength)}…`.toWellFormed() : json
}

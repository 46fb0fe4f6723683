import * as Result from "effect/Result"
import type { Reading } from "../../../services/site/model/Collection.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { escapeText } from "../markup/Escaping.ts"
import { type Converted, type Definition, expect, isShortText, same, via } from "./Definition.ts"
import { htmlAsMarkdown } from "./html.ts"

type Items = ReadonlyArray<string>

/** One item to a line, unless a separator is named. */
const readList = (typed: string, { separator }: Reading): Converted => {
  const text = typed.trim()
  if (separator === undefined && !/[\r\n]/.test(text) && /[,;|、，]/.test(text)) {
    return Result.fail("could be one item or several; say the separator")
  }
  const items = text.split(/\r\n?|\n/).flatMap((line) => (separator === undefined ? line : line.split(separator)))
  return Result.succeed(items.map((item) => item.trim()).filter(Boolean))
}

export const onlyItem = ([item = "", ...more]: Items): Result.Result<string, string> =>
  more.length === 0 ? Result.succeed(item) : Result.fail("has more than one item")

const joined = (items: Items, separator: string): Converted =>
  items.length > 1 && items.some((item) => item.includes(separator.trim() || separator))
    ? Result.fail(`has ${JSON.stringify(separator.trim() || separator)} inside an item; say another separator`)
    : Result.succeed(items.join(separator))

const bullets = (items: Items): string =>
  items.length === 0 ? "" : `<ul>${items.map((item) => `<li>${escapeText(item)}</li>`).join("")}</ul>`

export const textList: Definition<Items> = {
  label: "List of text",
  typeScript: () => "Array<string>",
  mergesInParts: true,
  comparedAs: "text",
  isList: true,
  check: (value) =>
    expect(
      value,
      Array.isArray(value) && value.length <= limits.listLength && value.every(isShortText),
      `a list of at most ${limits.listLength} texts`,
    ),
  fromText: readList,
  conversions: (fromText) => ({
    ...via(onlyItem, fromText, ["number", "boolean", "dateTime", "select", "url", "media", "reference"]),
    text: (items, { separator = ", " }) => joined(items, separator),
    longText: (items, { separator = "\n" }) => joined(items, separator),
    markdown: (items, ...rest) => htmlAsMarkdown(bullets(items), ...rest),
    html: (items) => Result.succeed(bullets(items)),
    referenceList: same,
    json: same,
  }),
  words: (items) => ({ format: "text", source: items.join(", ") }),
  sample: ["Sample"],
}

import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Reading } from "../../../services/site/model/Collection.ts"
import { type Definition, expect, type Markup, same, via } from "./Definition.ts"
import { htmlAsMarkdown, htmlAsText } from "./html.ts"

/** One entry of a blocks field. Its data stays whether or not anything installed can show its type. */
export const Block = Schema.Struct({ type: Schema.NonEmptyString, data: Schema.Record(Schema.String, Schema.Json) })
export type Block = typeof Block.Type

const isBlocks = Schema.is(Schema.Array(Block))

/** An id, an address, or a choice such as "warning". */
const isNotProse = (value: string): boolean => /^(?:[a-z0-9_-]+|https?:\S+)$/.test(value)

const textsIn = ({ data }: Block): string =>
  Object.entries(data)
    .flatMap(([name, value]) => (typeof value === "string" && (name === "text" || !isNotProse(value)) ? value : []))
    .join("\n\n")

type Write = (source: string, reading: Reading, markup: Markup) => Result.Result<string, string>

/** The two blocks of prose that every theme shows, each written in one format. Any other block has no such form. */
const joined =
  (markdown: Write, html: Write) =>
  (list: ReadonlyArray<Block>, reading: Reading, markup: Markup): Result.Result<string, string> =>
    Result.all(
      list.map(({ type, data }) => {
        if (type === "markdown" && typeof data.text === "string") return markdown(data.text, reading, markup)
        if (type === "html" && typeof data.html === "string") return html(data.html, reading, markup)
        return Result.fail(`has a block of the type "${type}", which only blocks or JSON can hold`)
      }),
    ).pipe(Result.map((parts) => parts.join("\n\n")))

export const blocks: Definition<ReadonlyArray<Block>> = {
  label: "Blocks",
  typeScript: () => "Array<Block>",
  isLong: true,
  check: (value) => {
    if (!isBlocks(value)) return Result.fail('a list of blocks, each {"type": "…", "data": {…}}')
    const unknown = value.flatMap(Object.keys).find((key) => !Object.hasOwn(Block.fields, key))
    return expect(value, unknown === undefined, `only "type" and "data" in a block, not "${unknown?.slice(0, 100)}"`)
  },
  fromText: (text) => Result.succeed(text.trim() === "" ? [] : [{ type: "markdown", data: { text } }]),
  conversions: (fromText) => ({
    markdown: joined(Result.succeed, htmlAsMarkdown),
    html: joined((source, _, markup) => markup.markdownToHtml(source), Result.succeed),
    ...via(joined(Result.succeed, htmlAsText), fromText, ["text", "longText"]),
    json: same,
  }),
  words: (list) => ({ format: "markdown", source: list.map(textsIn).join("\n\n") }),
  isProse: true,
  mergesInParts: true,
  toHtml: (list, render) => list.map(render.block).join(""),
  notInBlocks: true,
}

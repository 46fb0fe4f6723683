import * as Result from "effect/Result"
import type { Reading } from "../../../services/site/model/Collection.ts"
import { escapeText } from "../markup/Escaping.ts"
import { type Definition, type Markup, same, unlessBlank, via } from "./Definition.ts"
import { longText } from "./longText.ts"

const paragraphs = (text: string): string =>
  text
    .trim()
    // Without the look behind, a long run of spaces would be scanned again from each of them.
    .split(/(?<![ \t])(?:[ \t]*\r?\n){2,}/)
    .map((paragraph) => `<p>${escapeText(paragraph).replace(/\r?\n/g, "<br>")}</p>`)
    .join("\n")

export const htmlAsText = (html: string, { stripMarkup }: Reading, markup: Markup): Result.Result<string, string> => {
  const [, tag] = /<(?!(?:p|br) ?\/?>)([a-z][\w-]*|!--)/i.exec(html) ?? []
  if (tag !== undefined && !stripMarkup) return Result.fail(`would lose its <${tag}>; say that markup may be stripped`)
  const parts = html.split(/<\/(?:p|h[1-6]|li|div|blockquote|pre|tr)>/i)
  const lines = parts.map((part) =>
    part
      .split(/<br ?\/?>/i)
      .map(markup.htmlToText)
      .join("\n")
      .trim(),
  )
  return Result.succeed(lines.filter(Boolean).join("\n\n"))
}

export const htmlAsMarkdown = (
  html: string,
  { stripMarkup }: Reading,
  markup: Markup,
): Result.Result<string, string> => {
  const { markdown, losses } = markup.htmlToMarkdown(html)
  return losses.length === 0 || stripMarkup
    ? Result.succeed(markdown)
    : Result.fail(`would not stay whole (${losses[0]}); say that markup may be stripped`)
}

export const html: Definition<string> = {
  ...longText,
  label: "HTML",
  fromText: unlessBlank((text) => Result.succeed(paragraphs(text))),
  conversions: (fromText) => ({
    ...via(htmlAsText, fromText),
    markdown: htmlAsMarkdown,
    blocks: (html) => Result.succeed(html.trim() === "" ? [] : [{ type: "html", data: { html } }]),
    json: same,
  }),
  words: (source) => ({ format: "html", source }),
  toHtml: (source, render) => render.html(source),
  sample: "<p>A sample.</p>",
}

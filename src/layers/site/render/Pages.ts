/** From values to a page. This module brings in every rendering library, so it is loaded only to render. */
import * as Result from "effect/Result"
import type { Block } from "../../../lib/site/fields/blocks.ts"
import { fieldTypes } from "../../../lib/site/fields/FieldTypes.ts"
import { asTyped, htmlWithinLimits, markupLimits } from "../../../lib/site/markup/MarkupLimits.ts"
import { fieldsOf, publicMedia } from "../../../lib/site/public/Summaries.ts"
import { blockPath } from "../../../services/site/packages/PackageFiles.ts"
import type { Entry, Linked, Themed } from "../../../services/site/public/PageData.ts"
import type { RenderContext } from "../../../services/site/public/Renderer.ts"
import { newAnchors, renderMarkdown } from "./Markdown.ts"
import { sanitize } from "./Sanitizer.ts"
import { type Helpers, Html, renderTemplate } from "./Templates.ts"
import { siteView, viewOf } from "./Views.ts"

export { parseTemplates } from "./Templates.ts"

const nothingLinked: Linked = { terms: new Map(), media: new Map(), documents: new Map() }

const helpersFor = (linked: Linked): Helpers => {
  const anchors = newAnchors()
  let length = 0
  return {
    markdown: (source) => {
      // The limit is for all of a page's texts together, or many small ones could add up to any size.
      const html = length > markupLimits.htmlLength ? undefined : renderMarkdown(source, anchors)
      if (html === undefined) return new Html(asTyped(source))
      length += html.length
      return new Html(sanitize(html, linked))
    },
    media: (id) => publicMedia(id, linked),
  }
}

const cleaned = (html: string, linked: Linked): string =>
  Result.isSuccess(htmlWithinLimits(html)) ? sanitize(html, linked) : asTyped(html)

const highlighted = async (html: string): Promise<string> =>
  html.includes("<code class=") ? (await import("./Highlighter.ts")).highlight(html) : html

export const prose = async (context: RenderContext, entry: Entry, linked: Linked): Promise<Record<string, string>> => {
  const helpers = helpersFor(linked)

  // A block whose type nothing installed can show keeps its data, and is left out of the page.
  const blockHtml = ({ type, data }: Block): string => {
    const path = blockPath(type)
    if (!context.theme.files.has(path)) return ""
    try {
      return cleaned(renderTemplate(context.theme, path, { block: data, site: siteView(context) }, helpers), linked)
    } catch (error) {
      // A plugin's broken block is left out, so that the rest of the page still renders in its theme.
      if (context.theme.pluginBlocks?.has(type)) return `<!-- The block "${type}" could not be rendered. -->`
      throw error
    }
  }

  const render = {
    markdown: (source: string) => helpers.markdown(source).valueOf(),
    html: (source: string) => cleaned(source, linked),
    block: blockHtml,
  }
  const rendered: Record<string, string> = {}
  for (const field of fieldsOf(entry, context.globals)) {
    const value = entry.values[field.id]
    const html = value === undefined ? undefined : fieldTypes[field.type].toHtml?.(value, render)
    if (html !== undefined) rendered[field.name] = await highlighted(html)
  }
  return rendered
}

export const page = async (context: RenderContext, data: Themed): Promise<string> => {
  const linked = "linked" in data ? data.linked : nothingLinked
  const html = data._tag === "Document" ? await prose(context, data.entry, linked) : {}
  const { templates, variables } = viewOf(context, data, html)
  const template = templates.find((path) => context.theme.files.has(path))
  if (template === undefined) throw new Error(`It has no ${templates.at(-1)}`)
  return renderTemplate(context.theme, template, variables, helpersFor(linked))
}

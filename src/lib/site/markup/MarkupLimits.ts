/**
 * The memory that parsing takes depends on the number of tokens, not the size: five megabytes of one-letter paragraphs
 * would need a gigabyte. These limits keep any text well inside a Worker's memory.
 */
import * as Result from "effect/Result"
import { Parser } from "htmlparser2"
import type MarkdownIt from "markdown-it"

export const markupLimits = {
  lines: 200_000,
  /** Each opening tag, closing tag and run of text that Markdown gives. A plain paragraph is four. */
  pieces: 300_000,
  /** A line counts once for each quotation that it is in, since the parser keeps its place for each. */
  quotedLines: 1_000_000,
  tags: 200_000,
  depth: 2_000,
  htmlLength: 8_000_000,
} as const

/** A quotation takes one level and a list takes two. Browsers flatten what lies more than 512 elements deep. */
const maxBlockDepth = 200

/** These bring attributes or further pieces with them. */
const weights: Record<string, number> = { heading_open: 3, link_open: 2, image: 3, footnote_ref: 6 }

type Html = Result.Result<string, string>

export class OverLimit extends Error {}

const overLimit = (limit: keyof typeof markupLimits, unit: string): never => {
  throw new OverLimit(`has more than ${markupLimits[limit].toLocaleString("en")} ${unit}`)
}

const caught = (make: () => string): Html => {
  try {
    return Result.succeed(make())
  } catch (error) {
    if (error instanceof OverLimit) return Result.fail(error.message)
    throw error
  }
}

export const occursMoreThan = (times: number, pattern: RegExp, text: string): boolean =>
  text.length > times && !text.matchAll(pattern).drop(times).next().done

const checkHtml = (html: string): string => {
  if (html.length > markupLimits.htmlLength) overLimit("htmlLength", "characters as HTML")
  if (!occursMoreThan(markupLimits.depth, /<[a-z]/gi, html)) return html
  if (occursMoreThan(markupLimits.tags, /<[a-z]/gi, html)) overLimit("tags", "tags")
  // The parser's time grows with the square of the depth.
  let depth = 0
  new Parser({
    onopentagname: () => ++depth > markupLimits.depth && overLimit("depth", "tags inside one another"),
    onclosetag: () => depth--,
  }).end(html)
  return html
}

export const htmlWithinLimits = (html: string): Html => caught(() => checkHtml(html))

/** A plugin for markdown-it, whose `parse` then throws `OverLimit`. */
export const withinLimits = (markdown: InstanceType<typeof MarkdownIt>): void => {
  let pieces = 0
  let quotedLines = 0
  const count = (more: number): void => {
    if ((pieces += more) > markupLimits.pieces) overLimit("pieces", "pieces of markup")
  }
  const { block, inline, core } = markdown
  block.State = class extends block.State {
    override push(...token: Parameters<InstanceType<typeof block.State>["push"]>) {
      count(weights[token[0]] ?? 1)
      return super.push(...token)
    }
  }
  inline.State = class extends inline.State {
    override push(...token: Parameters<InstanceType<typeof inline.State>["push"]>) {
      count(weights[token[0]] ?? 1)
      return super.push(...token)
    }
    override pushPending() {
      count(1)
      return super.pushPending()
    }
  }
  // At `maxNesting` the parser drops the rest of the text. Just short of it, deeper markers are read as plain text.
  markdown.set({ maxNesting: maxBlockDepth + 2 })
  const paragraph = block.ruler.getRules("").at(-1)!
  block.ruler.before("table", "too deep", (state, ...rest) => state.level >= maxBlockDepth && paragraph(state, ...rest))
  const tokenize = block.tokenize.bind(block)
  block.tokenize = (state, startLine, endLine) => {
    if (state.parentType === "blockquote") quotedLines += endLine - startLine
    if (quotedLines > markupLimits.quotedLines) overLimit("quotedLines", "lines in quotations, at all their depths")
    tokenize(state, startLine, endLine)
  }
  // Bare mailto: links are made outside those two.
  core.ruler.before("linkify", "count bare links", ({ src }) => {
    for (const _ of src.matchAll(/mailto:/gi)) count(5)
  })
  core.ruler.before("normalize", "start counting", ({ src }) => {
    if (occursMoreThan(markupLimits.lines, /\r\n?|\n/g, src)) overLimit("lines", "lines")
    pieces = quotedLines = 0
  })
}

/** Installs the limits in `markdown`, and gives the function to render with. */
export const limited = (markdown: InstanceType<typeof MarkdownIt>): ((source: string, env?: object) => Html) => {
  markdown.use(withinLimits)
  return (source, env = {}) => caught(() => checkHtml(markdown.render(source, { ...env })))
}

const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" }

/** Escaping millions of characters in one call takes more memory than a Worker has. */
const escapedAtOnce = 64 * 1024

/**
 * Shows as plain text the markup past a limit, which a restore or a migration may have let in. The result is safe, and
 * must skip the sanitiser, which may not have the memory for all its entities.
 */
export const asTyped = (source: string): string => {
  let html = ""
  for (let at = 0; at < source.length && html.length < markupLimits.htmlLength; at += escapedAtOnce) {
    html += source.slice(at, at + escapedAtOnce).replace(/[&<>]/g, (char) => entities[char]!)
  }
  return `<pre tabindex="0">${html}</pre>`
}

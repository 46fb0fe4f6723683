/** The site's parser, set to leave the text as it was written, and to say where each block begins. */
import type { Env, Token } from "markdown-it"
import { siteMarkdown } from "../../../../../src/lib/site/markup/Dialect.ts"
import { withinLimits } from "../../../../../src/lib/site/markup/MarkupLimits.ts"

/** What one block of a text may refer to in another. */
export interface Definitions {
  readonly links: NonNullable<Env["references"]>
  readonly footnotes: Set<string>
}

export const noDefinitions = (): Definitions => ({ links: {}, footnotes: new Set() })

/** Of a block at the top level: its first line, and the index of its first token. */
interface Start {
  readonly line: number
  readonly token: number
}

interface Reading extends Env {
  readonly starts: Array<Start>
  readonly footnotes: { readonly refs: Record<string, number>; readonly list: Array<{ readonly content?: string }> }
}

export const markdown = siteMarkdown().use(withinLimits).disable(["strip_references", "footnoteTail"])

markdown.normalizeLink = markdown.normalizeLinkText = (url) => url

markdown.block.ruler.before("too deep", "record start", ({ level, tokens, env }, line) => {
  if (level === 0) (env as Reading).starts.push({ line, token: tokens.length })
  return false
})

/** A reference link's token does not say how its label was written, so that is read from the source as it is made. */
export const labelsAsWritten = new WeakMap<Token, { readonly label: string; readonly suffix: string }>()

markdown.inline.State = class extends markdown.inline.State {
  override push(...made: Parameters<InstanceType<typeof markdown.inline.State>["push"]>) {
    const token = super.push(...made)
    if (token.type !== "link_open" || this.src[this.posMax] !== "]") return token
    const [suffix = "", own] = /^\[((?:\\[^]|[^\\[\]])*)\]/.exec(this.src.slice(this.posMax + 1)) ?? []
    const label = (own || this.src.slice(this.pos, this.posMax)).replace(/\s+/g, " ")
    labelsAsWritten.set(token, { label, suffix: own ? `[${label}]` : suffix })
    return token
  }
}

const newReading = ({ links, footnotes }: Definitions): Reading => ({
  starts: [],
  references: Object.create(links),
  footnotes: { refs: Object.fromEntries(Array.from(footnotes, (label) => [`:${label}`, -1])), list: [] },
})

/** Throws `OverLimit`. */
export const tokenize = (text: string, known: Definitions, as: "parse" | "parseInline" = "parse") => {
  const reading = newReading(known)
  const tokens = markdown[as](text, reading)
  const { starts, references, footnotes } = reading
  const labels = Object.keys(footnotes.refs).map((key) => key.slice(1))
  const definitions: Definitions = { links: references!, footnotes: new Set(labels) }
  return { tokens, starts, definitions, inlineNotes: footnotes.list }
}

export type Tokenized = ReturnType<typeof tokenize>

export const lineEnds = /\r\n?|\n/g

export const lineStartsOf = (text: string): Array<number> => [
  0,
  ...Array.from(text.matchAll(lineEnds), (end) => end.index + end[0].length),
]

/** Stops once the blocks are known, which saves the greater part of the work. */
export const tokenizeBlocks = (text: string) => {
  const reading = newReading(noDefinitions())
  const state = new markdown.core.State(text, markdown, reading)
  for (const rule of markdown.core.ruler.getRules("")) if (state.tokens.length === 0) rule(state)
  return { tokens: state.tokens, starts: reading.starts }
}

/** Whether `block` stays a block of its own when it follows `before`, which ends with a line end. */
export const beginsBlock = (before: string, block: string): boolean => {
  const line = before.match(lineEnds)?.length ?? 0
  return tokenizeBlocks(before + block).starts.some((start) => start.line === line)
}

import { footnote } from "@mdit/plugin-footnote"
import { tasklist } from "@mdit/plugin-tasklist"
import * as Result from "effect/Result"
import MarkdownIt from "markdown-it"
import { limited } from "../../../lib/site/markup/MarkupLimits.ts"
import { slugify } from "../../../lib/site/Paths.ts"

/** Keeps heading and footnote ids unique across the Markdown texts of one page. */
interface Anchors {
  /** How often each heading id has been asked for. */
  readonly headings: Map<string, number>
  texts: number
}

export const newAnchors = (): Anchors => ({ headings: new Map(), texts: 0 })

const markdown = new MarkdownIt({ html: true, linkify: true }).use(footnote).use(tasklist, { label: false })

// File names such as main.rs and README.md look like hosts.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false })

// The plugin takes the next number for an inline note, but claims it only after parsing the note's text. A note inside
// that text would take the same number and be overwritten, so the number is claimed as that parse begins.
const { inline } = markdown
let opensNote = false
inline.ruler.before("footnoteInline", "note begins", ({ src, pos }, silent) => {
  if (!silent) opensNote = src.startsWith("^[", pos)
  return false
})
inline.ruler.after("footnoteInline", "no note began", (_, silent) => {
  if (!silent) opensNote = false
  return false
})
const parseInline = inline.parse.bind(inline)
inline.parse = (source, md, env, tokens) => {
  if (opensNote) (env.footnotes as { list: Array<object> }).list.push({})
  opensNote = false
  parseInline(source, md, env, tokens)
}

const ownId = /\{#([\p{L}\p{N}_-]+)\}$/u

markdown.core.ruler.push("heading ids", ({ tokens, env }) => {
  const { headings } = env.anchors as Anchors
  for (const [index, token] of tokens.entries()) {
    const parts = token.type === "heading_open" ? tokens[index + 1]?.children : undefined
    if (!parts) continue
    const last = parts.at(-1)
    const own = last?.type === "text" ? ownId.exec(last.content) : null
    if (last && own) last.content = last.content.slice(0, own.index).trimEnd()
    const words = parts.filter(({ type }) => type === "text" || type === "code_inline").map(({ content }) => content)
    const id = own?.[1] ?? (slugify(words.join("")) || "section")
    const seen = headings.get(id) ?? 0
    headings.set(id, seen + 1)
    token.attrSet("id", seen === 0 ? id : `${id}-${seen}`)
  }
})

const render = limited(markdown)

/** Not yet sanitised. Undefined if the source is past a limit. */
export const renderMarkdown = (source: string, anchors: Anchors): string | undefined => {
  const earlier = anchors.texts++
  return Result.getOrUndefined(render(source, { anchors, ...(earlier > 0 && { docId: String(earlier) }) }))
}

/** From the tokens of a paragraph, heading or cell to its rich text. */
import type { Token } from "markdown-it"
import type { Attrs, Mark, MarkType, Node, NodeType } from "prosemirror-model"
import { destinationOf } from "./escapes.ts"
import { marks, nodes, schema } from "./schema.ts"
import { labelsAsWritten, markdown, type Tokenized } from "./tokens.ts"

const attribute = (token: Token, name: string): string => String(token.attrGet(name) ?? "")

const delimited: Readonly<Record<string, MarkType>> = { strong: marks.strong, em: marks.emphasis, s: marks.strike }

/** Where the text has `<em>…</em>` and the like in good order, the tokens that open and close them. */
const pairedTags = (tokens: ReadonlyArray<Token>): ReadonlyMap<Token, string> => {
  const pairs = new Map<Token, string>()
  const open: Array<Token> = []
  for (const token of tokens) {
    const [, closes, tag = ""] = (token.type === "html_inline" && /^<(\/?)(strong|em|s)>$/.exec(token.content)) || []
    if (token.nesting === 1 || closes === "") open.push(token)
    else if (token.nesting === -1) open.length = open.findLastIndex(({ nesting }) => nesting === 1)
    else if (closes && open.at(-1)?.content === `<${tag}>`) pairs.set(open.pop()!, tag).set(token, tag)
  }
  return pairs
}

const markOf = (token: Token): Mark => {
  if (token.type !== "link_open") return delimited[token.tag]!.create({ delimiter: token.markup })
  if (token.markup === "linkify") return marks.bareLink.create()
  return marks.link.create({
    href: attribute(token, "href"),
    title: attribute(token, "title"),
    angled: token.markup === "autolink",
    ...(token.meta?.label !== undefined && labelsAsWritten.get(token)),
  })
}

const pictureOf = (token: Token): Attrs => {
  const label = (token.meta?.label as string | undefined)?.toLowerCase()
  return {
    src: attribute(token, "src"),
    alt: markdown.renderer.renderInlineAsText(token.children ?? [], markdown.options, {}),
    title: attribute(token, "title"),
    ...(label !== undefined && { label, suffix: `[${label}]` }),
  }
}

export const readInline = (tokens: ReadonlyArray<Token>, notes: Tokenized["inlineNotes"]): Array<Node> => {
  const content: Array<Node> = []
  const open: Array<Mark> = []
  const pairs = pairedTags(tokens)
  const present = (...more: Array<Mark>) =>
    [...open, ...more].reduce<ReadonlyArray<Mark>>((set, mark) => mark.addToSet(set), [])
  const text = (words: string, mark?: MarkType) => {
    if (words !== "") content.push(schema.text(words, mark ? present(mark.create()) : present()))
  }
  const leaf = (type: NodeType, attrs?: Attrs) => content.push(type.create(attrs, null, present()))

  for (const [index, token] of tokens.entries()) {
    const tag = pairs.get(token)
    if (token.nesting === 1) open.push(markOf(token))
    else if (token.nesting === -1) {
      const { attrs } = open.pop()!
      // A link with no text would have nothing to mark.
      if (tokens[index - 1]!.type === "link_open") text(`[]${destinationOf(attrs.href, attrs.title)}`, marks.source)
    } else if (tag && token.content.startsWith("</")) open.pop()
    else if (tag) open.push(delimited[tag]!.create())
    else if (token.type === "text") text(token.content)
    else if (token.type === "softbreak") {
      if (content.at(-1)?.type !== nodes.lineBreak) text(" ", marks.wrap)
    } else if (token.type === "code_inline") text(token.content, marks.code)
    else if (token.type === "image") leaf(nodes.image, pictureOf(token))
    else if (token.type === "hardbreak" || /^<br ?\/?>$/.test(token.content)) leaf(nodes.lineBreak)
    else if (token.type === "html_inline") text(token.content, marks.source)
    else if (token.type === "footnote_ref") {
      const { id, label } = token.meta as { id: number; label?: string }
      if (label === undefined) text(`^[${notes[id]!.content}]`, marks.source)
      else leaf(nodes.footnoteMark, { label })
    }
  }
  return content
}

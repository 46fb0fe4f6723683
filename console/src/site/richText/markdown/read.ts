/** From Markdown to the editor's blocks, each with the place in the text that it came from. */
import type { Token } from "markdown-it"
import type { Node } from "prosemirror-model"
import { ownHeadingId } from "../../../../../src/lib/site/markup/Dialect.ts"
import { figureOf } from "./figures.ts"
import { isBlank } from "./meaning.ts"
import { readInline } from "./readInline.ts"
import { nodes, schema } from "./schema.ts"
import { type Definitions, lineEnds, lineStartsOf, noDefinitions, tokenize } from "./tokens.ts"

/** Stands between two blocks that Markdown would read as one, such as two lists. The editor does not show it. */
export const separator = "<!-- -->"

const textOf = (text: string): Node | null => (text === "" ? null : schema.text(text))

const sourceBlock = (text: string): Node => nodes.sourceBlock.create(null, textOf(text))

const isSeparator = (node: Node): boolean => node.type === nodes.sourceBlock && node.textContent === separator

const htmlBlock = (html: string): Node =>
  /^<iframe\s[^<>]*\bsrc=[^<>]*>\s*<\/iframe>$/.test(html)
    ? nodes.embed.create({ html })
    : (figureOf(html) ?? sourceBlock(html))

const paragraph = (content: ReadonlyArray<Node>, source: string): Node => {
  const [first] = content
  if (content.length === 1 && first!.type === nodes.image && first!.marks.length === 0) {
    return nodes.figure.create(first!.attrs, nodes.caption.create())
  }
  const node = nodes.paragraph.create(null, content)
  return isBlank(node) ? sourceBlock(source) : node
}

const heading = (level: number, content: ReadonlyArray<Node>): Node => {
  const last = content.at(-1)
  const own = last?.marks.length === 0 ? ownHeadingId.exec(last.text ?? "") : null
  if (!own) return nodes.heading.create({ level }, content)
  const rest = textOf(own.input.slice(0, own.index).trimEnd())
  return nodes.heading.create({ level, id: own[1] }, content.toSpliced(-1, 1, ...(rest ? [rest] : [])))
}

const filled = (blocks: ReadonlyArray<Node>): ReadonlyArray<Node> => {
  const shown = blocks.filter((block, index) => !isSeparator(block) || index === 0 || index === blocks.length - 1)
  return shown.length > 0 ? shown : [nodes.paragraph.create()]
}

/** The end of the last line before `limit` that is not blank. */
export const lastLineEnd = (text: string, limit: number): number => {
  let end = limit
  while (end > 0 && " \t\r\n".includes(text[end - 1]!)) end--
  while (end < limit && " \t".includes(text[end]!)) end++
  return end
}

export interface Placed {
  readonly node: Node
  /** From the start of its first line to the end of its last, without the line end. */
  readonly from: number
  readonly to: number
}

/** Throws `OverLimit`. `known` is for a text that is part of a longer one. */
export const read = (text: string, known: Definitions = noDefinitions()) => {
  const { tokens, starts, definitions, inlineNotes } = tokenize(text, known)
  const lineStarts = lineStartsOf(text)
  const linesOf = (from: number, to: number) => text.slice(lineStarts[from], lineStarts[to]).replace(lineEnds, "\n")
  let at = 0

  const children = (): Array<Node> => {
    const found: Array<Node> = []
    while (tokens[at]!.nesting !== -1) found.push(...block(tokens[at++]!))
    at++
    return found
  }
  const line = (): Array<Node> => readInline(tokens[(at += 2) - 2]!.children!, inlineNotes)
  const taskState = (): boolean | null => {
    const box = tokens[at + 1]?.children?.[0]
    return box?.type === "checkbox_input" ? box.attrGet("checked") !== null : null
  }
  const listAttrs = (list: Token) => {
    const items: Array<string> = []
    let tight = true
    for (let index = at; tokens[index]!.level > list.level; index++) {
      const { type, level, hidden, info } = tokens[index]!
      if (type === "list_item_open" && level === list.level + 1) items.push(info)
      if (type === "paragraph_open" && level === list.level + 2) tight = hidden
    }
    return {
      marker: list.markup,
      tight,
      start: Number(list.attrGet("start") ?? 1),
      step: items[0] === items[1] ? 0 : 1,
    }
  }
  const linkDefinitions = ({ map }: Token): Node => {
    let [from, to] = map!
    while (tokens[at]?.type === "reference_definition" && tokens[at]!.map![0] === to) to = tokens[at++]!.map![1]
    // Inside a list or a quotation, its lines begin with the markers of those.
    return sourceBlock(
      linesOf(from, to)
        .replace(/^[^[]*/, "")
        .replace(/\n[ \t>]+/g, "\n")
        .trimEnd(),
    )
  }

  const block = (token: Token): Array<Node> => {
    switch (token.type) {
      case "paragraph_open": {
        const { content, children: inline } = tokens[at]!
        const words = line()
        const isEmptyTask = inline![0]?.type === "checkbox_input" && isBlank(nodes.paragraph.create(null, words))
        return [isEmptyTask ? nodes.paragraph.create() : paragraph(words, content)]
      }
      case "heading_open":
        return [heading(Number(token.tag[1]), line())]
      case "blockquote_open":
        return [nodes.quote.create(null, filled(children()))]
      case "bullet_list_open":
        return [nodes.bulletList.create(listAttrs(token), children())]
      case "ordered_list_open":
        return [nodes.orderedList.create(listAttrs(token), children())]
      case "list_item_open":
        return [nodes.item.create({ checked: taskState() }, filled(children()))]
      case "footnote_reference_open":
        return [nodes.footnote.create({ label: token.meta!.label }, filled(children()))]
      case "table_open":
        return [nodes.table.create(null, children())]
      case "thead_open":
      case "tbody_open":
        return children()
      case "tr_open":
        return [nodes.row.create(null, children())]
      case "th_open":
      case "td_open": {
        const align = String(token.attrGet("style") ?? "").split(":")[1] ?? null
        return [
          nodes[token.tag === "th" ? "headerCell" : "cell"].create({ align }, nodes.paragraph.create(null, line())),
        ]
      }
      case "fence":
      case "code_block":
        return [
          nodes.codeBlock.create(
            { language: token.info.trim(), fence: token.markup },
            textOf(token.content.replace(/\n$/, "")),
          ),
        ]
      case "hr":
        return [nodes.rule.create()]
      case "reference_definition":
        return [linkDefinitions(token)]
      default:
        return [htmlBlock(token.content.trim())]
    }
  }

  const blocks: Array<Placed> = []
  for (let index = 0; index < starts.length;) {
    const from = lineStarts[starts[index]!.line]!
    const [node] = block(tokens[at++]!)
    while (index < starts.length && starts[index]!.token < at) index++
    const next = starts[index]
    if (next && blocks.length > 0 && isSeparator(node!)) continue
    blocks.push({ node: node!, from, to: lastLineEnd(text, next ? lineStarts[next.line]! : text.length) })
  }
  return { blocks, definitions }
}

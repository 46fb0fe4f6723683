/** From the editor's blocks to Markdown, with no regard to the text that they came from. */
import type { Node } from "prosemirror-model"
import { entity } from "./escapes.ts"
import { figureHtml } from "./figures.ts"
import { isBlank } from "./meaning.ts"
import { separator } from "./read.ts"
import { isList, nodes } from "./schema.ts"
import { beginsBlock, type Definitions } from "./tokens.ts"
import { writeInline } from "./writeInline.ts"

/** What may stand between two blocks, plainest first. */
export const gaps: ReadonlyArray<string> = ["\n\n", `\n\n${separator}\n\n`]

const indented = (text: string, first: string, rest: string): string =>
  text
    .split("\n")
    .map((line, index) => (line === "" ? (index === 0 ? first : rest).trimEnd() : (index === 0 ? first : rest) + line))
    .join("\n")

const codeBlock = ({ attrs: { language, fence }, textContent: code }: Node, mayIndent: boolean): string => {
  if (mayIndent && fence === "" && language === "" && /^.*\S/.test(code) && /\S.*$/.test(code))
    return indented(code, "    ", "    ")
  let marker: string = language.includes("`") ? "~~~" : fence || "```"
  while (new RegExp(`^[ \\t]*${marker}+[ \\t]*$`, "m").test(code)) marker += marker[0]
  return `${marker}${language.startsWith(marker[0]) ? " " : ""}${language}\n${code && `${code}\n`}${marker}`
}

const alignments: Readonly<Record<string, string>> = { left: ":---", center: ":---:", right: "---:" }

/** A task with no text would be read as the text "[ ]". */
const noText = "&#32;"

export const writerFor = (definitions: Definitions): ((block: Node) => string) => {
  const written = new WeakMap<Node, string>()
  const once = (node: Node, write: () => string): string => {
    if (!written.has(node)) written.set(node, write())
    return written.get(node)!
  }
  const oneLine = (node: Node): string => writeInline(node, true, definitions)

  const inside = ({ children }: Node, tight = false): string => {
    let [text, last] = ["", ""]
    for (const child of children.filter((node) => !isBlank(node))) {
      const next = block(child, last === "" ? "first" : "later")
      const gap = last && (tight ? ["\n", ...gaps] : gaps).find((between) => beginsBlock(last + between, next))
      text += (gap ?? gaps[0]) + next
      last = next
    }
    return text
  }

  const opensWith = (node: Node): Node | undefined => node.children.find((child) => !isBlank(child))

  const item = (node: Node, marker: string, tight: boolean): string => {
    let text = inside(node, tight)
    if (node.attrs.checked !== null) {
      const first = opensWith(node)
      const hasText = first?.type === nodes.paragraph || (first?.type === nodes.figure && text.startsWith("!"))
      text = `[${node.attrs.checked ? "x" : " "}] ${hasText ? text : noText + (text && `\n\n${text}`)}`
    }
    // Three markers with nothing after them would be a rule.
    const isRule = /^([-*])(?: \1){2,}$/m.exec(`${marker} ${text}`)?.index === 0
    return indented(isRule ? `\n${text}` : text, `${marker} `, " ".repeat(marker.length + 1))
  }

  const list = ({ type, attrs, children }: Node): string => {
    const marker = (index: number): string =>
      (type === nodes.orderedList ? attrs.start + index * attrs.step : "") + attrs.marker
    return children.map((child, index) => item(child, marker(index), attrs.tight)).join(attrs.tight ? "\n" : "\n\n")
  }

  const table = ({ children: rows }: Node): string => {
    const line = (cells: ReadonlyArray<string>) => `|${cells.map((text) => (text ? ` ${text} |` : " |")).join("")}`
    const cell = (node: Node) =>
      once(node, () =>
        oneLine(node.firstChild!)
          .replaceAll("|", "\\|")
          .replace(/^\s|\s$/g, entity),
      )
    const [head, ...body] = rows.map((row) => line(row.children.map(cell)))
    return [head, line(rows[0]!.children.map(({ attrs }) => alignments[attrs.align] ?? "---")), ...body].join("\n")
  }

  const block = (node: Node, place: "first" | "later"): string => {
    const { type, attrs } = node
    if (isList(node)) return once(node, () => list(node))
    switch (type) {
      case nodes.heading: {
        const words = once(node, () => oneLine(node).replace(/(?<=^| )#+$/, "\\$&"))
        return ["#".repeat(attrs.level), words, attrs.id && `{#${attrs.id}}`].filter(Boolean).join(" ")
      }
      case nodes.quote:
        return indented(inside(node), "> ", "> ")
      case nodes.footnote:
        return indented(
          (opensWith(node)?.type === nodes.paragraph ? "" : "\n") + inside(node),
          `[^${attrs.label}]: `,
          "    ",
        ).replace(/\n$/, "")
      case nodes.table:
        return table(node)
      case nodes.codeBlock:
        return codeBlock(node, place === "later")
      case nodes.sourceBlock:
        return node.textContent.trim()
      case nodes.embed:
        return attrs.html
      case nodes.rule:
        // After a list's marker, hyphens or asterisks would take the marker into the rule.
        return place === "first" ? "___" : "---"
      case nodes.figure:
        return node.textContent.trim()
          ? figureHtml(node)
          : oneLine(nodes.paragraph.create(null, nodes.image.create(attrs)))
      default:
        return once(node, () => writeInline(node, false, definitions))
    }
  }
  return (node) => block(node, "later")
}

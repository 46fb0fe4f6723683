/**
 * What the editor can show. Some attributes only record how the source spelled a thing, such as a list's marker, so that
 * it is spelled the same way when it is written again.
 */
import { type Attrs, type MarkSpec, type Node, type NodeSpec, Schema, type TagParseRule } from "prosemirror-model"
import { ownHeadingId } from "../../../../../src/lib/site/markup/Dialect.ts"

const withDefaults = (defaults: Attrs) =>
  Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, { default: value }]))

const pictureAttrs = withDefaults({ src: "", alt: "", title: "", label: null, suffix: "" })

const pictureOf = (image: Element | null): Attrs | false =>
  image !== null && {
    src: image.getAttribute("src"),
    alt: image.getAttribute("alt") ?? "",
    title: image.getAttribute("title") ?? "",
  }

const pictureDom = ({ attrs: { src, alt, title } }: Node) => ["img", { src, alt, title: title || null }] as const

const cell = (tag: "th" | "td", tableRole: string): NodeSpec => ({
  content: "paragraph",
  // prosemirror-tables reads the spans, which are always 1 in Markdown.
  attrs: withDefaults({ align: null, colspan: 1, rowspan: 1, colwidth: null }),
  tableRole,
  isolating: true,
  parseDOM: [{ tag, getAttrs: ({ style }) => ({ align: /^(?:center|right)$/.exec(style.textAlign)?.[0] ?? null }) }],
  toDOM: ({ attrs: { align } }) => [tag, { style: align && `text-align: ${align}` }, 0],
})

const languageOf = (pre: HTMLElement): string =>
  pre.dataset.language ??
  /\blang(?:uage)?-([\w+#-]+)/.exec(`${pre.firstElementChild?.className} ${pre.className}`)?.[1] ??
  ""

const headingRule = (level: number): TagParseRule => ({
  tag: `h${level}`,
  getAttrs: ({ dataset: { id } }) => ({ level, id: ownHeadingId.exec(`{#${id ?? ""}}`)?.[1] ?? null }),
})

const nodeSpecs = {
  doc: { content: "block+" },
  paragraph: { group: "block", content: "inline*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
  heading: {
    group: "block",
    content: "inline*",
    attrs: withDefaults({ level: 2, id: null }),
    defining: true,
    parseDOM: [1, 2, 3, 4, 5, 6].map(headingRule),
    toDOM: ({ attrs }) => [`h${attrs.level}`, { "data-id": attrs.id }, 0],
  },
  quote: {
    group: "block",
    content: "block+",
    defining: true,
    parseDOM: [{ tag: "blockquote" }],
    toDOM: () => ["blockquote", 0],
  },
  bulletList: {
    group: "block list",
    content: "item+",
    attrs: withDefaults({ marker: "-", tight: true }),
    parseDOM: [{ tag: "ul" }],
    toDOM: () => ["ul", 0],
  },
  orderedList: {
    group: "block list",
    content: "item+",
    /** `step` is 0 where every item has the first one's number. */
    attrs: withDefaults({ marker: ".", tight: true, start: 1, step: 1 }),
    parseDOM: [
      { tag: "ol", getAttrs: (list) => ({ start: Number(/^\d{1,8}$/.exec(list.getAttribute("start") ?? "") ?? 1) }) },
    ],
    toDOM: ({ attrs }) => ["ol", { start: attrs.start === 1 ? null : attrs.start }, 0],
  },
  item: {
    content: "block+",
    /** Null unless it is a task. */
    attrs: withDefaults({ checked: null }),
    defining: true,
    parseDOM: [
      { tag: "li", getAttrs: ({ dataset: { checked } }) => ({ checked: checked ? checked === "true" : null }) },
    ],
    toDOM: ({ attrs }) => ["li", { "data-checked": attrs.checked }, 0],
  },
  /** What the editor cannot model, such as HTML or a link's definition. It is edited as it is written. */
  sourceBlock: {
    group: "block",
    content: "text*",
    marks: "",
    code: true,
    defining: true,
    parseDOM: [{ tag: "pre[data-source]", preserveWhitespace: "full" }],
    toDOM: () => ["pre", { "data-source": "", spellcheck: "false" }, ["code", 0]],
  },
  codeBlock: {
    group: "block",
    content: "text*",
    marks: "",
    /** `fence` is empty for code that is indented. */
    attrs: withDefaults({ language: "", fence: "```" }),
    code: true,
    defining: true,
    parseDOM: [{ tag: "pre", preserveWhitespace: "full", getAttrs: (pre) => ({ language: languageOf(pre) }) }],
    toDOM: ({ attrs }) => ["pre", { "data-language": attrs.language || null, spellcheck: "false" }, ["code", 0]],
  },
  rule: { group: "block", parseDOM: [{ tag: "hr" }], toDOM: () => ["hr"] },
  table: {
    group: "block",
    content: "row+",
    tableRole: "table",
    isolating: true,
    parseDOM: [{ tag: "table" }],
    toDOM: () => ["div", { class: "rich-table" }, ["table", ["tbody", 0]]],
  },
  row: { content: "(cell | headerCell)+", tableRole: "row", parseDOM: [{ tag: "tr" }], toDOM: () => ["tr", 0] },
  cell: cell("td", "cell"),
  headerCell: cell("th", "header_cell"),
  /** A picture on a line of its own. */
  figure: {
    group: "block",
    content: "caption",
    attrs: pictureAttrs,
    isolating: true,
    draggable: true,
    parseDOM: [
      {
        tag: "figure",
        getAttrs: (figure) =>
          figure.querySelectorAll("img").length === 1 && pictureOf(figure.querySelector("img[src]")),
        contentElement: (figure) => {
          const content = figure.ownerDocument.createElement("div")
          content.append(figure.querySelector("figcaption") ?? "")
          return content
        },
      },
    ],
    toDOM: (node) => ["figure", pictureDom(node), ["div", 0]],
  },
  caption: {
    content: "text*",
    marks: "link strong emphasis strike code",
    parseDOM: [{ tag: "figcaption", context: "figure/" }],
    toDOM: () => ["figcaption", 0],
  },
  embed: {
    group: "block",
    atom: true,
    draggable: true,
    attrs: withDefaults({ html: "" }),
    parseDOM: [{ tag: "div[data-embed]", getAttrs: ({ dataset }) => ({ html: dataset.embed }) }],
    toDOM: ({ attrs }) => ["div", { "data-embed": attrs.html }],
  },
  footnote: {
    group: "block",
    content: "block+",
    attrs: withDefaults({ label: "1" }),
    defining: true,
    isolating: true,
    parseDOM: [{ tag: "div[data-footnote]", getAttrs: ({ dataset }) => ({ label: dataset.footnote }) }],
    toDOM: ({ attrs: { label } }) => [
      "div",
      { "data-footnote": label, role: "note", "aria-label": `Footnote ${label}` },
      0,
    ],
  },
  text: { group: "inline" },
  image: {
    group: "inline",
    inline: true,
    draggable: true,
    attrs: pictureAttrs,
    parseDOM: [{ tag: "img[src]", getAttrs: pictureOf }],
    toDOM: pictureDom,
  },
  lineBreak: {
    group: "inline",
    inline: true,
    selectable: false,
    linebreakReplacement: true,
    leafText: () => "\n",
    parseDOM: [{ tag: "br" }],
    toDOM: () => ["br"],
  },
  footnoteMark: {
    group: "inline",
    inline: true,
    atom: true,
    attrs: withDefaults({ label: "1" }),
    parseDOM: [{ tag: "sup[data-footnote]", getAttrs: ({ dataset }) => ({ label: dataset.footnote }) }],
    toDOM: ({ attrs: { label } }) => ["sup", { "data-footnote": label, title: `Footnote ${label}` }, label],
  },
} satisfies Record<string, NodeSpec>

const markSpecs = {
  link: {
    /** A reference link has the `label` of its definition, and `suffix` is what followed its text: "", "[]" or "[label]". */
    attrs: withDefaults({ href: "", title: "", label: null, suffix: "", angled: false }),
    inclusive: false,
    parseDOM: [
      {
        tag: "a[href]",
        getAttrs: (link) => ({ href: link.getAttribute("href"), title: link.getAttribute("title") ?? "" }),
      },
    ],
    toDOM: ({ attrs }) => ["a", { href: attrs.href, title: attrs.title || null }, 0],
  },
  strong: {
    attrs: withDefaults({ delimiter: "**" }),
    parseDOM: [
      { tag: "strong" },
      // Google Docs puts all that is copied inside a <b> that is not bold.
      { tag: "b", getAttrs: ({ style }) => style.fontWeight !== "normal" && null },
      { style: "font-weight", getAttrs: (weight) => /^(?:bold|[6-9]00)/.test(weight) && null },
    ],
    toDOM: () => ["strong", 0],
  },
  emphasis: {
    attrs: withDefaults({ delimiter: "*" }),
    parseDOM: [{ tag: "em" }, { tag: "i" }, { style: "font-style=italic" }],
    toDOM: () => ["em", 0],
  },
  strike: {
    attrs: withDefaults({ delimiter: "~~" }),
    parseDOM: [
      ...["s", "del", "strike"].map((tag) => ({ tag })),
      { style: "text-decoration", getAttrs: (lines) => lines.includes("line-through") && null },
    ],
    toDOM: () => ["s", 0],
  },
  code: {
    code: true,
    excludes: "code source bareLink wrap",
    parseDOM: [{ tag: "code" }, { tag: "tt" }],
    toDOM: () => ["code", { spellcheck: "false" }, 0],
  },
  /** As `sourceBlock`, within a line. */
  source: {
    code: true,
    inclusive: false,
    excludes: "source bareLink wrap",
    parseDOM: [{ tag: "span[data-source]" }],
    toDOM: () => ["span", { "data-source": "", spellcheck: "false" }, 0],
  },
  /** An address in plain text, which the page will link. Nothing is written for it. */
  bareLink: { inclusive: false, toDOM: () => ["span", { class: "rich-address", spellcheck: "false" }, 0] },
  /** A space where the source begins a new line. */
  wrap: { inclusive: false, parseDOM: [{ tag: "span[data-wrap]" }], toDOM: () => ["span", { "data-wrap": "" }, 0] },
} satisfies Record<string, MarkSpec>

export const schema = new Schema({ nodes: nodeSpecs, marks: markSpecs })

export const { nodes, marks } = schema

/** The elements that stand for marks where Markdown's own delimiters cannot. */
export const markTags: Readonly<Record<string, string>> = {
  strong: "strong",
  emphasis: "em",
  strike: "s",
  code: "code",
}

export const isList = (node: Node): boolean => node.type.isInGroup("list")

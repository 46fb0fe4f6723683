/** All that the toolbar, the slash menu and their keys offer. */
import {
  CodeXml,
  Heading4,
  ListTodo,
  type LucideIcon,
  Minus,
  MonitorPlay,
  Pilcrow,
  Redo2,
  SquareCode,
  Strikethrough,
  Superscript,
  Table,
  Undo2,
} from "lucide-react"
import { setBlockType, toggleMark } from "prosemirror-commands"
import { redo, undo } from "prosemirror-history"
import type { Attrs, MarkType, NodeType } from "prosemirror-model"
import type { Command, EditorState } from "prosemirror-state"
import type { EditorView } from "prosemirror-view"
import { formatNames } from "../fields/formatNames.ts"
import {
  hasMark,
  insertBlock,
  isBlock,
  isIn,
  type ListKind,
  listKind,
  toggleBlock,
  toggleList,
  toggleQuote,
} from "./commands.ts"
import { askForEmbed } from "./EmbedForm.tsx"
import { insertFootnote } from "./footnotes.ts"
import { askForLink } from "./LinkForm.tsx"
import { marks, nodes } from "./markdown/schema.ts"
import { newTable } from "./tables.ts"

export interface Tools {
  readonly view: EditorView
  readonly pickFile: () => void
}

export interface Action {
  readonly label: string
  readonly icon: LucideIcon
  readonly key?: string
  /** Other words that find it in the slash menu. */
  readonly words?: string
  readonly isOn?: (state: EditorState) => boolean
  readonly run: (tools: Tools) => unknown
}

const running = (command: Command) => ({ run: ({ view }: Tools) => command(view.state, view.dispatch, view) })

const mark = (type: MarkType) => ({
  ...running(toggleMark(type, null, { removeWhenPresent: false })),
  isOn: (state: EditorState) => hasMark(state, type),
})

const block = (type: NodeType, attrs?: Attrs) => ({
  ...running(toggleBlock(type, attrs)),
  isOn: (state: EditorState) => isBlock(state, type, attrs),
})

const list = (kind: ListKind) => ({
  ...running(toggleList(kind)),
  isOn: (state: EditorState) => listKind(state) === kind,
})

export const actions = {
  text: {
    label: "Text",
    icon: Pilcrow,
    key: "Mod-Alt-0",
    words: "paragraph",
    ...running(setBlockType(nodes.paragraph)),
  },
  heading: { ...formatNames.heading, words: "h2 title", ...block(nodes.heading, { level: 2 }) },
  subheading: { ...formatNames.subheading, words: "h3", ...block(nodes.heading, { level: 3 }) },
  minorHeading: {
    label: "Minor heading",
    icon: Heading4,
    key: "Mod-Alt-4",
    words: "h4",
    ...block(nodes.heading, { level: 4 }),
  },
  bold: { ...formatNames.bold, ...mark(marks.strong) },
  italic: { ...formatNames.italic, ...mark(marks.emphasis) },
  strike: { label: "Strikethrough", icon: Strikethrough, key: "Mod-Shift-x", ...mark(marks.strike) },
  code: { ...formatNames.code, ...mark(marks.code) },
  link: { ...formatNames.link, words: "url", run: ({ view }) => askForLink(view) },
  bullets: { ...formatNames.bullets, words: "ul", ...list("bullets") },
  numbers: { ...formatNames.numbers, words: "ol ordered", ...list("numbers") },
  tasks: { label: "Task list", icon: ListTodo, key: "Mod-Shift-6", words: "todo checklist", ...list("tasks") },
  quote: {
    ...formatNames.quote,
    words: "quote blockquote",
    ...running(toggleQuote),
    isOn: (state) => isIn(state, nodes.quote),
  },
  picture: { ...formatNames.picture, words: "image photo upload", run: ({ pickFile }) => pickFile() },
  table: { label: "Table", icon: Table, ...running(insertBlock(newTable)) },
  codeBlock: { label: "Code block", icon: SquareCode, key: "Mod-Alt-c", ...block(nodes.codeBlock) },
  embed: {
    label: "Embed",
    icon: MonitorPlay,
    words: "video film youtube vimeo spotify map",
    run: ({ view }) => askForEmbed(view),
  },
  footnote: { label: "Footnote", icon: Superscript, key: "Mod-Alt-f", words: "note", ...running(insertFootnote) },
  rule: { label: "Divider", icon: Minus, words: "rule line hr", ...running(insertBlock(nodes.rule.create())) },
  html: { label: "HTML", icon: CodeXml, words: "source raw", ...running(insertBlock(nodes.sourceBlock.create())) },
  undo: { label: "Undo", icon: Undo2, key: "Mod-z", ...running(undo) },
  redo: { label: "Redo", icon: Redo2, key: "Mod-Shift-z", ...running(redo) },
} satisfies Record<string, Action>

const named = (...names: ReadonlyArray<keyof typeof actions>): ReadonlyArray<Action> =>
  names.map((name) => actions[name])

export const toolbar: ReadonlyArray<ReadonlyArray<Action>> = [
  named("heading", "subheading"),
  named("bold", "italic", "strike", "code", "link"),
  named("bullets", "numbers", "tasks", "quote"),
  named("undo", "redo"),
]

export const inserts: ReadonlyArray<Action> = named(
  "picture",
  "table",
  "codeBlock",
  "embed",
  "footnote",
  "rule",
  "html",
)

export const slashActions: ReadonlyArray<Action> = [
  ...named("heading", "subheading", "picture", "bullets", "numbers", "tasks", "quote"),
  ...inserts.slice(1),
  ...named("link", "minorHeading", "text"),
]

export const keysOf = (pickFile: Tools["pickFile"]): Record<string, Command> => {
  const all: ReadonlyArray<Action> = [...Object.values(actions), { ...actions.redo, key: "Mod-y" }]
  const commandOf =
    ({ run }: Action): Command =>
    (_state, _dispatch, view) => (run({ view: view!, pickFile }), true)
  return Object.fromEntries(all.flatMap((action) => (action.key ? [[action.key, commandOf(action)]] : [])))
}

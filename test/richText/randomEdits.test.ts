/** Whatever is done in the editor, its Markdown reads back as what is on the screen, and no other block changes. */
import { toggleMark } from "prosemirror-commands"
import { redo, undo, undoDepth } from "prosemirror-history"
import { addColumnAfter, addRowBefore, deleteRow } from "prosemirror-tables"
import { expect, it } from "vitest"
import {
  insertBlock,
  toggleBlock,
  toggleList,
  toggleQuote,
  toggleTask,
} from "../../console/src/site/richText/commands.ts"
import { insertFootnote } from "../../console/src/site/richText/footnotes.ts"
import { mayLink, removeLink, setLink } from "../../console/src/site/richText/links.ts"
import { read } from "../../console/src/site/richText/markdown/read.ts"
import { marks, nodes } from "../../console/src/site/richText/markdown/schema.ts"
import { alignColumn, newTable } from "../../console/src/site/richText/tables.ts"
import { makeDice } from "../support/dice.ts"
import { seeds } from "../support/seeds.ts"
import { firstDifference, meaningOfDoc, meaningOfText, open } from "./writing.ts"
import { sampler } from "./sampler.ts"

// prettier-ignore
const typed = [
  "word", " ", "  ", " two words ", "é", "日本語", "😀", "\u00a0", "*", "**", "_", "a_b", "`", "```", "~", "~~", "\\", "[", "]", "(", ")",
  "[x]", "[^note]", "[shortcut]", "!", "^", "<", "<b>", ">", "&", "&amp;", "#", "# ", "- ", "+ ", "1. ", "2) ", "---", "===", "|", ":", ".", '"',
  "https://typed.example/a_b*c", "\t",
]

const commands = [
  ...[marks.strong, marks.emphasis, marks.strike, marks.code].map((type) => toggleMark(type)),
  ...["bullets", "numbers", "tasks"].map(toggleList),
  ...[newTable, nodes.rule.create(), nodes.figure.createAndFill({ src: "/a b.png", alt: "*[a]" })].map(insertBlock),
  toggleBlock(nodes.heading, { level: 2 }),
  toggleBlock(nodes.codeBlock),
  toggleQuote,
  toggleTask,
  insertFootnote,
  (state, dispatch) => mayLink(state) && setLink("/a(b)?c&amp;d", "link")(state, dispatch),
  removeLink,
  addColumnAfter,
  addRowBefore,
  deleteRow,
  alignColumn("right"),
  undo,
  redo,
]

const keys = ["Enter", "Enter", "Shift-Enter", "Backspace", "Backspace", "Delete", "Tab", "Shift-Tab"]

/** Edits to source mean whatever Markdown makes of them, so the texts here have none. */
const start = sampler.replace(/<\/?kbd>|\^\[said inline\]|<div[^]*<\/div>\n\n|^\[\w+\]: .*\n/gm, "")

const edit = (editor, dice) => {
  const { doc } = editor.rich.state
  if (dice.chance(0.6)) {
    const from = dice.below(doc.content.size + 1)
    editor.between(from, Math.min(doc.content.size, from + dice.pick([0, 0, 0, 1, 5, 20, 80])))
    const { $from } = editor.rich.state.selection
    if (dice.chance(0.2)) editor.between(dice.pick([$from.start(), $from.end()]))
  }
  dice.pick([
    () => editor.insert(dice.pick(typed)),
    () => editor.type(dice.pick(typed)),
    () => editor.press(dice.pick(keys)),
    () => editor.run(dice.pick(commands)),
  ])()
}

const blocksOf = (text) => read(text).blocks.map(({ from, to }) => text.slice(from, to))

it.each(seeds(40))("seed %i", (seed) => {
  const dice = makeDice(seed)
  const text = dice.chance(0.3) ? start.replaceAll("\n", "\r\n") : start
  const editor = open(text)
  for (let step = 0; step < 40; step++) {
    const [before, oldText] = [editor.rich.state.doc, editor.text]
    const sources = new Map(
      editor.rich.state.doc.children
        .filter((node) => meaningOfDoc({ children: [node] }))
        .map((node, index) => [node, index]),
    )
    edit(editor, dice)
    const { doc } = editor.rich.state
    doc.check()
    expect(firstDifference(meaningOfDoc(doc), meaningOfText(editor.text)), `step ${step}`).toBeUndefined()
    const [oldBlocks, newBlocks] = [blocksOf(oldText), blocksOf(editor.text)]
    for (const node of doc.children.filter((child) => sources.has(child) && before !== doc)) {
      expect(newBlocks.includes(oldBlocks[sources.get(node)]), `step ${step}: ${oldBlocks[sources.get(node)]}`).toBe(
        true,
      )
    }
    if (text.includes("\r")) expect(editor.text).not.toMatch(/(?<!\r)\n/)
  }
})

it.each(seeds(20))("seed %i, with changes from outside", (seed) => {
  const dice = makeDice(`outside ${seed}`)
  const editor = open(start)
  for (let step = 0; step < 12; step++) {
    edit(editor, dice)
    const colleague = open(editor.text)
    for (let count = dice.below(4); count >= 0; count--) edit(colleague, dice)
    const depth = undoDepth(editor.rich.state)
    editor.rich.show(colleague.text)
    editor.rich.state.doc.check()
    expect(editor.text).toBe(colleague.text)
    expect(
      firstDifference(meaningOfText(colleague.text), meaningOfDoc(editor.rich.state.doc)),
      `step ${step}`,
    ).toBeUndefined()
    expect(undoDepth(editor.rich.state)).toBe(depth)
  }
})

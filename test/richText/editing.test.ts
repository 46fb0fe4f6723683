import { toggleMark } from "prosemirror-commands"
import { undo } from "prosemirror-history"
import { deleteRow } from "prosemirror-tables"
import { describe, expect, it } from "vitest"
import { toggleBlock, toggleList, toggleQuote } from "../../console/src/site/richText/commands.ts"
import { insertFootnote, removeFootnote } from "../../console/src/site/richText/footnotes.ts"
import { addressOf, linkAt, setLink } from "../../console/src/site/richText/links.ts"
import { marks, nodes } from "../../console/src/site/richText/markdown/schema.ts"
import { open, page } from "./writing.ts"

const shown = (editor) => editor.rich.state.doc.children.map((node) => node.type.name)

describe("typed Markdown", () => {
  it.each([
    ["### Title {#id}", "### Title {#id}"],
    ["3. a\nb\n\nc", "3. a\n4. b\n\nc"],
    ["* [x] a\nb", "- [x] a\n- [ ] b"],
    ["a __b__ _c_ ~~d~~ `*e*` [f](example.org) g", "a **b** *c* ~~d~~ `*e*` [f](https://example.org) g"],
    ["```js\na\n\n\nb", "```js\na\n```\n\nb"],
    ["a\n---b", "a\n\n---\n\nb"],
    ["see https://example.org/_a_b_ now", "see https://example.org/_a_b_ now"],
    ["2 * 3 * 4 in snake_case_name <b> &amp;", "2 \\* 3 \\* 4 in snake_case_name \\<b> \\&amp;"],
    ["1999. A year", "1999\\. A year"],
  ])("%j is stored as %j", (keys, text) => expect(open("").type(keys).text).toBe(text))

  it("is given back as text by Backspace", () => {
    expect(open("").type("# ").press("Backspace").type("1").text).toBe("\\# 1")
  })
})

describe("an edit keeps the spelling around it", () => {
  it.each([
    ["a new item", "+ a\n+ b\n", (editor) => editor.after("a").type("\nc"), "+ a\n+ c\n+ b\n"],
    ["equal numbers", "1) a\n1) b", (editor) => editor.after("b").type("\nc"), "1) a\n1) b\n1) c"],
    [
      "a split",
      "a &copy;\nb c\n[d]\n\n[d]: /d",
      (editor) => editor.after("b").type("\n"),
      "a &copy;\nb\n\nc\n[d]\n\n[d]: /d",
    ],
    ["bold", "_a_ &amp; b\r\nc", (editor) => editor.select("b").run(toggleMark(marks.strong)), "_a_ &amp; **b**\r\nc"],
    ["a quotation", "a  \nb &amp;", (editor) => editor.after("a").run(toggleQuote), "> a  \n> b &amp;"],
    [
      "a label",
      "[a]\n\n[a]: /a",
      (editor) => editor.select("a").run(toggleMark(marks.emphasis)),
      "[*a*][a]\n\n[a]: /a",
    ],
    [
      "an address",
      "[a][b] [c][b]\n\n[b]: /b",
      (editor) => editor.after("a").run(setLink("/x", "")),
      "[a](/x) [c][b]\n\n[b]: /b",
    ],
    ["after a link", "[`a`](/a)", (editor) => editor.after("a").type(" b"), "[`a`](/a) b"],
  ])("%s", (_, text, edit, result) => {
    const editor = edit(open(text))
    expect(editor.text).toBe(result)
    expect(editor.run(undo).text).toBe(text)
  })
})

describe("what Markdown would misread", () => {
  it("bold that ends in punctuation within a word is HTML, and is bold when opened again", () => {
    const { text } = open("a.b").select("a.").run(toggleMark(marks.strong))
    expect(text).toBe("<strong>a.</strong>b")
    expect(open(text).rich.state.doc.toString()).toBe('doc(paragraph(strong("a."), "b"))')
  })

  it("a heading that becomes a paragraph is parted from the next", () => {
    expect(
      open("# a\nb")
        .after("a")
        .run(toggleBlock(nodes.heading, { level: 1 })).text,
    ).toBe("a\n\nb")
  })

  it("two lists with an empty line between them stay two", () => {
    const editor = open("- a\n- b\n- c").select("b").press("Backspace").run(toggleList("bullets"))
    expect(page(editor.text).match(/<ul>/g)).toHaveLength(2)
    expect(shown(open(editor.text))).toEqual(["bulletList", "bulletList"])
  })

  it("code that was never closed is closed when text follows it", () => {
    const editor = open("```\na")
    expect(editor.between(editor.rich.state.doc.content.size - 1).type("b").text).toBe("```\na\n```\n\nb")
  })

  it("the row under a removed header is the header", () => {
    const editor = open("| a |\n| - |\n| b |\n| c |").after("a").run(deleteRow)
    expect(page(editor.text)).toContain("<th>b</th>")
    expect(editor.rich.state.doc.firstChild.firstChild.firstChild.type).toBe(nodes.headerCell)
  })
})

describe("source", () => {
  it("changes where its links lead, once the cursor has left it", () => {
    const editor = open("[a] b\n\n[a]: /old").select("old").type("new").after("a")
    expect(linkAt(editor.rich.state).mark.attrs.href).toBe("/new")
    expect(editor.after("b").type("c").text).toBe("[a] bc\n\n[a]: /new")
  })

  it("stays source where a figure says more than the editor would write back", () => {
    const figure = '<figure class="wide"><img src="/a" alt=""><figcaption>A</figcaption></figure>'
    expect(shown(open(figure))[0]).toBe("sourceBlock")
    expect(shown(open(figure.replace(' class="wide"', "")))[0]).toBe("figure")
  })
})

it("a footnote takes a label that is free, and goes with its mark", () => {
  const editor = open("a[^1] [^2] b\n\n[^1]: One").after("b").run(insertFootnote).type("Three")
  expect(editor.text).toBe("a[^1] [^2] b[^3]\n\n[^1]: One\n\n[^3]: Three")
  expect(editor.run(removeFootnote).text).toBe("a[^1] [^2] b\n\n[^1]: One")
})

describe("a change from outside", () => {
  it.each([
    ["before and after the cursor", "So one two three!", "So one two mine three!"],
    ["that splits the paragraph", "one\n\ntwo three", "one\n\ntwo mine three"],
    ["that makes it a list", "- one\n- two three", "- one\n- two mine three"],
    ["that makes it a heading", "First.\n\n## one two three", "First.\n\n## one two mine three"],
  ])("%s keeps the cursor", (_, theirs, result) => {
    const editor = open("one two three").after("two")
    editor.rich.show(theirs)
    expect(editor.type(" mine").text).toBe(result)
  })

  it("keeps a space or an empty line that was just typed, which the text does not have", () => {
    const editor = open("one").after("one").type(" ")
    editor.rich.show("So one")
    editor.type("two\n")
    editor.rich.show("And so one two")
    expect(editor.type("three").text).toBe("And so one two\n\nthree")
  })

  it("stays when the writer undoes their own", () => {
    const editor = open("one two").after("two").type(" mine")
    editor.rich.show("one theirs two mine")
    expect(editor.run(undo).text).toBe("one theirs two")
  })
})

it.each([
  ["www.example.com/a", "https://www.example.com/a"],
  [" ada@example.com ", "mailto:ada@example.com"],
  ["#top", "#top"],
  ["javascript:alert(1)", undefined],
  ["two words", undefined],
])("the typed address %j leads to %j", (typed, href) => expect(addressOf(typed)).toBe(href))

it("Tab in the last cell adds a row, unless the row is empty", () => {
  const editor = open("| a | b |\n|---|---|\n| x | y |").after("y").press("Tab").type("z")
  expect(editor.text).toMatch(/\| x \| y \|\n\| z \| +\|$/)
  editor.press("Tab", "Tab", "Tab", "Tab")
  expect(editor.rich.state.doc.firstChild.childCount).toBe(4)
})

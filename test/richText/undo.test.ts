import { deleteSelection, selectAll } from "prosemirror-commands"
import { redo, undo } from "prosemirror-history"
import { describe, expect, it } from "vitest"
import { TextHistory } from "../../console/src/site/fields/TextHistory.ts"
import { sampler } from "./sampler.ts"
import { firstDifference, open, realPosts } from "./writing.ts"

describe("what is deleted and brought back is spelled as it was", () => {
  it.each([
    ["written over", (editor) => editor.insert("x")],
    ["deleted", (editor) => editor.run(deleteSelection)],
  ])("when all of it was %s", (_, edit) => {
    const some = realPosts().filter((_post, index) => index % 25 === 0)
    for (const text of [sampler, sampler.replaceAll("\n", "\r\n"), ...some.map(({ body }) => body)]) {
      const editor = edit(open(text).run(selectAll))
      expect(editor.text.trim()).toMatch(/^x?$/)
      expect(firstDifference(text, editor.run(undo).text)).toBeUndefined()
    }
  })

  it("when a colleague's change came between", () => {
    const editor = open("One.\n\nA &copy; [b]\n===\nTwo.\n\n[b]: /b\n").select("A © b").run(deleteSelection)
    editor.rich.show(editor.text.replace("One", "First"))
    expect(editor.run(undo).text).toBe("First.\n\nA &copy; [b]\n===\nTwo.\n\n[b]: /b\n")
  })

  const cutAndPaste = (between) => {
    const editor = open("A &copy; [b].\n\nTwo.\n\n[b]: /b\n").select("A © b.").run(deleteSelection)
    between(editor)
    // The clipboard keeps no spelling.
    const pasted = open("A © [b](/b).").rich.state.doc.firstChild.content
    editor.after("Two.").press("Enter")
    editor.rich.apply(editor.rich.state.tr.insert(editor.rich.state.selection.from, pasted))
    return editor.text
  }

  it("when it is pasted elsewhere", () => {
    expect(cutAndPaste(() => {})).toBe("Two.\n\nA &copy; [b].\n\n[b]: /b\n")
  })

  it("unless its link would then lead elsewhere", () => {
    const text = cutAndPaste(({ rich }) => rich.show(rich.text.replace("/b", "/c")))
    expect(text).toBe("Two.\n\nA © [b](/b).\n\n[b]: /c\n")
  })
})

describe("undo leaves what a colleague wrote inside one's own words", () => {
  it("in rich text", () => {
    const editor = open("Start").after("Start").type(" one two")
    editor.rich.show("Start one hers two")
    expect(editor.run(undo).text).toMatch(/^Start ?hers$/)
    expect(editor.run(redo).text).toBe("Start one hers two")
  })

  it("in a plain text", () => {
    const history = new TextHistory()
    history.show("Start")
    for (const key of " one two") history.type(history.text + key, history.text.length + 1)
    history.show("Start one hers two")
    history.go("undo")
    expect(history.text).toMatch(/^Start ?hers ?$/)
    history.go("redo")
    expect(history.text).toBe("Start one hers two")
  })
})

import * as source from "@codemirror/commands"
import { EditorState, Transaction } from "@codemirror/state"
import { deleteSelection, selectAll } from "prosemirror-commands"
import { closeHistory, redo, undo } from "prosemirror-history"
import { Slice } from "prosemirror-model"
import { describe, expect, it } from "vitest"
import { TextHistory } from "../../console/src/site/fields/TextHistory.ts"
import { changesBetween } from "../../src/lib/site/values/TextChanges.ts"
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

/** Each begins with the text "Start". */
const editors = {
  "rich text": () => {
    const editor = open("Start")
    return {
      text: () => editor.text,
      paste: (words) => editor.after("Start").insert(words),
      show: (text) => editor.rich.show(text),
      go: (direction) => editor.run({ undo, redo }[direction]),
    }
  },
  "a plain text": () => {
    const history = new TextHistory()
    history.show("Start")
    return {
      text: () => history.text,
      paste: (words) => history.type(`Start${words}`, 5 + words.length),
      show: (text) => history.show(text),
      go: (direction) => history.go(direction),
    }
  },
  "the source": () => {
    let state = EditorState.create({ doc: "Start", extensions: source.history() })
    const dispatch = (transaction) => (state = transaction.state)
    const annotations = Transaction.addToHistory.of(false)
    return {
      text: () => state.doc.toString(),
      paste: (insert) => dispatch(state.update({ changes: { from: 5, insert } })),
      show: (text) => dispatch(state.update({ changes: changesBetween(state.doc.toString(), text), annotations })),
      go: (direction) => ({ undo: source.undo, redo: source.redo })[direction]({ state, dispatch }),
    }
  },
}

describe.each(Object.entries(editors))("undoing a paste in %s", (_, make) => {
  it.each([
    ["wrote inside it", "Start one hers two three", /^Start ?hers ?$/],
    ["wrote in two places", "Start one hers two more three", /^Start ?hers {1,2}more ?$/],
    ["replaced a word by one as long", "Start one her three", /^Start ?her ?$/],
    ["replaced its last word", "Start one two hers", /^Start ?hers$/],
  ])("leaves the words of a colleague who %s", (_name, theirs, left) => {
    const editor = make()
    editor.paste(" one two three")
    editor.show(theirs)
    for (let round = 0; round < 2; round++) {
      editor.go("undo")
      expect(editor.text()).toMatch(left)
      editor.go("redo")
      expect(editor.text()).toBe(theirs)
    }
  })

  it("leaves what was written between a redo and the next undo", () => {
    const editor = make()
    editor.paste(" one two")
    editor.go("undo")
    editor.go("redo")
    editor.show("Start one hers two")
    editor.go("undo")
    expect(editor.text()).toMatch(/^Start ?hers ?$/)
  })
})

describe("undo in rich text leaves a colleague's words", () => {
  const paste = (editor, text) => {
    const slice = Slice.maxOpen(open(text).rich.state.doc.content)
    editor.rich.apply(editor.rich.state.tr.replaceSelection(slice))
    return editor
  }

  it("in the middle of several paragraphs, and brings back what they were pasted over", () => {
    const editor = paste(open("Start old end").select("old"), "one\n\ntwo three\n\nfour")
    editor.rich.show(editor.text.replace("two", "two hers"))
    const theirs = editor.text
    expect(editor.run(undo).text).toMatch(/^Start old ?hers +end$/)
    expect(editor.run(redo).text).toBe(theirs)
  })

  it("that one has deleted and brought back", () => {
    const editor = open("Start").after("Start").insert(" one two")
    editor.rich.show("Start one hers two")
    editor.rich.apply(closeHistory(editor.rich.state.tr))
    editor.select("one hers two").run(deleteSelection)
    expect(editor.run(undo).text).toBe("Start one hers two")
    expect(editor.run(undo).text).toMatch(/^Start ?hers$/)
  })

  it("in a paragraph between the halves of one that one has split", () => {
    const editor = open("One.Two.").after("One.").press("Enter")
    editor.rich.show("One.\n\nHers.\n\nTwo.")
    expect(editor.run(undo).text).toContain("Hers.")
  })

  const blocks = ["one", "## one", "- one\n- one", "> one", "```\none\n```", "| one | one |\n| - | - |\n| one | one |"]
  it.each(blocks)("wherever they stand in a paste that ends with %j", (last) => {
    for (const first of blocks)
      for (const text of ["Start end", "- Start end", "> Start end"]) {
        const pasted = () => paste(open(text).after("Start "), `${first}\n\n${last}`)
        expect(pasted().run(undo).text).toBe(text)
        for (const { index } of pasted().text.matchAll(/one/g)) {
          const editor = pasted()
          editor.rich.show(`${editor.text.slice(0, index)}hers ${editor.text.slice(index)}`)
          for (const command of [undo, redo, undo]) expect(editor.run(command).text.match(/hers/g)).toHaveLength(1)
        }
      }
  })
})

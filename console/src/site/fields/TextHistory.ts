/** Undo for a plain text. A browser forgets its own as soon as a script sets the text, as a colleague's change does. */
import { redo, undo } from "prosemirror-history"
import { Schema } from "prosemirror-model"
import { EditorState, TextSelection } from "prosemirror-state"
import { type Change, changesBetween } from "../../../../src/lib/site/values/TextChanges.ts"
import { undoHistory } from "../richText/undoHistory.ts"

const schema = new Schema({ nodes: { doc: { content: "text*" }, text: {} } })

/** The one place where two texts differ, given that `after` is as it was from `cursor` on. */
const changeOf = (before: string, after: string, cursor = 0): Change<string> => {
  const shorter = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (tail < Math.min(shorter, after.length - cursor) && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  while (head < shorter - tail && before[head] === after[head]) head++
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) }
}

export type Direction = "undo" | "redo"

export class TextHistory {
  #state = EditorState.create({ schema, plugins: [undoHistory] })

  get text(): string {
    return this.#state.doc.textContent
  }

  get cursor(): number {
    return this.#state.selection.head
  }

  /** A text from outside, which is not the writer's to undo. */
  show(text: string): void {
    const [before, { tr }] = [this.text, this.#state]
    if (text === before) return
    for (const words of changesBetween(before, text).toReversed()) {
      const { from, to, insert } = changeOf(before.slice(words.from, words.to), words.insert)
      tr.insertText(insert, words.from + from, words.from + to)
    }
    this.#state = this.#state.apply(tr.setMeta("addToHistory", false))
  }

  /** The text and the cursor as the writer's edit left them. */
  type(text: string, cursor: number): void {
    const { from, to, insert } = changeOf(this.text, text, cursor)
    const { doc, tr } = this.#state
    const selected = this.#state.apply(tr.setSelection(TextSelection.create(doc, from, to)))
    this.#state = selected.apply(selected.tr.insertText(insert, from, to))
  }

  go(direction: Direction): void {
    const command = direction === "undo" ? undo : redo
    command(this.#state, (tr) => (this.#state = this.#state.apply(tr)))
  }
}

/** The editor's state together with its Markdown, apart from any screen. */
import { EditorState, type Plugin, Selection, type Transaction } from "prosemirror-state"
import { tableEditing } from "prosemirror-tables"
import { afterLinks } from "./links.ts"
import { applyDifference } from "./markdown/difference.ts"
import { marks, nodes } from "./markdown/schema.ts"
import { Source } from "./markdown/Source.ts"
import { endWithParagraph, fromOutside, tidy } from "./tidy.ts"
import { undoHistory } from "./undoHistory.ts"

const editsSource = ({ selection: { $from } }: EditorState): boolean =>
  $from.parent.type === nodes.sourceBlock ||
  [$from.nodeBefore, $from.nodeAfter].some((node) => marks.source.isInSet(node?.marks ?? []))

/** Its constructor and methods throw `OverLimit` for a text that no page would render. */
export class RichDocument {
  state: EditorState
  #source: Source

  constructor(text: string, plugins: ReadonlyArray<Plugin> = []) {
    this.#source = new Source(text)
    this.state = EditorState.create({ doc: endWithParagraph(this.#source.doc) })
    this.use(plugins)
  }

  /** Takes the plugins of another view, and keeps the undo history. */
  use(plugins: ReadonlyArray<Plugin>): void {
    this.state = this.state.reconfigure({ plugins: [...plugins, tableEditing(), tidy, afterLinks, undoHistory] })
  }

  get text(): string {
    return this.#source.text
  }

  /** Where in the text the block that has the cursor begins. */
  get cursorOffset(): number {
    const { doc, selection } = this.state
    const passed = new Set(doc.children.slice(0, selection.$head.index(0) + 1))
    return this.#source.starts().findLast(({ node }) => passed.has(node))?.offset ?? 0
  }

  /** The start of the block that has this offset of the text. */
  selectionAt(offset: number): Selection {
    const { doc } = this.state
    const block = this.#source.starts().findLast((start) => start.offset <= offset)?.node
    const before = doc.children.slice(0, block ? doc.children.indexOf(block) : 0)
    return Selection.near(doc.resolve(before.reduce((pos, { nodeSize }) => pos + nodeSize, 0)))
  }

  /** Something that the writer did. */
  apply(transaction: Transaction): void {
    const state = this.state.apply(transaction)
    if (state.doc !== this.state.doc) this.#source.write(state.doc)
    this.state = state
    // Source may have become something that the editor can show, or have changed where links lead.
    if (this.#source.needsReading && !editsSource(state)) this.show(this.text)
  }

  /** A text from outside. Only the difference is applied, and it is not the writer's to undo. */
  show(text: string): void {
    const source = new Source(text, this.#source)
    const transaction = applyDifference(this.state.tr, source.doc)
    const { storedMarks } = this.state
    this.state = this.state.apply(
      transaction.setStoredMarks(storedMarks).setMeta("addToHistory", false).setMeta(fromOutside, true),
    )
    source.adopt(this.state.doc)
    this.#source = source
  }
}

import { dropCursor } from "prosemirror-dropcursor"
import { gapCursor } from "prosemirror-gapcursor"
import { keymap } from "prosemirror-keymap"
import { type Command, type EditorState, Plugin } from "prosemirror-state"
import { Decoration, DecorationSet, EditorView } from "prosemirror-view"
import { OverLimit } from "../../../../src/lib/site/markup/MarkupLimits.ts"
import { notifyFailure } from "../../shell/requests.ts"
import type { Upload } from "../media/upload.ts"
import { editingKeys } from "./keys.ts"
import { nodes } from "./markdown/schema.ts"
import { nodeViews } from "./nodeViews.ts"
import { pasting } from "./paste.ts"
import { RichDocument } from "./RichDocument.ts"
import { shortcuts } from "./shortcuts.ts"
import { uploads } from "./uploads.ts"

interface Options {
  readonly parent: HTMLElement
  readonly label: string
  readonly text: string
  readonly readOnly: boolean
  /** That of an earlier view, whose edits can then still be undone. */
  readonly earlier: RichDocument | undefined
  /** These come before the keys of editing. */
  readonly keys: Record<string, Command>
  readonly upload: Upload
  readonly onChange: (text: string) => void
  readonly onState: (state: EditorState) => void
  /** The text has more markup than the site reads, so the editor is of no further use. */
  readonly onOverLimit: (reason: string) => void
}

/** Marks the empty line that the cursor is on, where the style sheet shows a hint. */
const hint = new Plugin({
  props: {
    decorations: ({ doc, selection: { $from } }) =>
      $from.depth === 1 && $from.parent.type === nodes.paragraph && $from.parent.childCount === 0
        ? DecorationSet.create(doc, [Decoration.node($from.before(), $from.after(), { class: "rich-hint" })])
        : null,
  },
})

/** Undefined if the text is over a limit from the start. */
export const richView = (options: Options) => {
  const withinLimits = <A>(work: () => A, onOverLimit = options.onOverLimit): A | undefined => {
    try {
      return work()
    } catch (error) {
      if (!(error instanceof OverLimit)) throw error
      onOverLimit(error.message)
      return undefined
    }
  }
  const editing = [keymap(options.keys), shortcuts, keymap(editingKeys), pasting(options.upload), hint]
  const cursors = [gapCursor(), dropCursor({ color: "var(--mantine-color-pine-5)", width: 2 })]
  const rich = withinLimits(() => {
    const opened = options.earlier ?? new RichDocument(options.text)
    opened.use(options.readOnly ? [] : [uploads, ...cursors, ...editing])
    if (opened.text !== options.text) opened.show(options.text)
    return opened
  })
  if (rich === undefined) return undefined

  const draw = (): void => {
    view.updateState(rich.state)
    options.onState(rich.state)
  }
  const view: EditorView = new EditorView(options.parent, {
    state: rich.state,
    nodeViews,
    editable: () => !options.readOnly,
    attributes: {
      class: "rich-text",
      translate: "no",
      role: "textbox",
      tabindex: "0",
      "aria-label": options.label,
      "aria-multiline": "true",
      "aria-readonly": String(options.readOnly),
    },
    scrollThreshold: { top: 120, bottom: 40, left: 0, right: 0 },
    scrollMargin: { top: 160, bottom: 80, left: 0, right: 0 },
    handleDOMEvents: {
      // In a text that is only read, a link would take the console's tab away.
      click: (_, event) => {
        if ((event.target as Element).closest("a")) event.preventDefault()
      },
    },
    dispatchTransaction: (transaction) => {
      // A dialog or an upload may outlast the editor, whose text is by then out of date.
      if (view.isDestroyed) return
      const before = rich.text
      withinLimits(
        () => rich.apply(transaction),
        (reason) =>
          rich.text === before ? notifyFailure(`That was not added, as it ${reason}.`) : options.onOverLimit(reason),
      )
      draw()
      if (rich.text !== before) options.onChange(rich.text)
    },
  })
  const show = (text: string): void => {
    if (text !== rich.text) withinLimits(() => (rich.show(text), draw()))
  }
  const goTo = (offset: number): void => {
    const selection = rich.selectionAt(offset)
    view.dispatch(view.state.tr.setSelection(selection))
    // ProseMirror scrolls only to a selection that has the focus.
    view.dom.children[selection.$from.index(0)]?.scrollIntoView({ block: "nearest" })
  }
  return { view, rich, show, goTo, cursorOffset: () => rich.cursorOffset }
}

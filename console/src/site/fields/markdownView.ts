import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands"
import { markdownKeymap, markdownLanguage, pasteURLAsLink } from "@codemirror/lang-markdown"
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language"
import {
  Annotation,
  type ChangeSet,
  EditorState,
  type Extension,
  StateEffect,
  StateField,
  Transaction,
} from "@codemirror/state"
import { dropCursor, EditorView, keymap, placeholder } from "@codemirror/view"
import { tags } from "@lezer/highlight"
import { changesBetween } from "../../../../src/lib/site/values/TextChanges.ts"
import { offsetIn, splice, withPlainLineEnds } from "../editor/lineEnds.ts"
import type { Upload } from "../media/upload.ts"
import { formats, markdownOf } from "./formatting.ts"

const highlighting = HighlightStyle.define([
  { tag: [tags.heading1, tags.heading2], class: "markdown-heading" },
  { tag: [tags.heading, tags.strong], class: "markdown-strong" },
  { tag: [tags.emphasis, tags.quote], class: "markdown-emphasis" },
  { tag: tags.strikethrough, class: "markdown-struck" },
  { tag: tags.link, class: "markdown-link" },
  { tag: tags.monospace, class: "markdown-code" },
  { tag: [tags.processingInstruction, tags.url, tags.contentSeparator, tags.labelName], class: "markdown-mark" },
])

const fromOutside = Annotation.define<true>()

/** Where each upload under way will go, kept in place through whatever is typed meanwhile. */
const holdPlace = StateEffect.define<readonly [upload: symbol, at: number]>()
const places = StateField.define<ReadonlyMap<symbol, number>>({
  create: () => new Map(),
  update: (held, { changes, effects }) =>
    new Map([
      ...Array.from(held, ([upload, at]) => [upload, changes.mapPos(at)] as const),
      ...effects.flatMap((effect) => (effect.is(holdPlace) ? [effect.value] : [])),
    ]),
})

const applied = (original: string, changes: ChangeSet): string => {
  let text = original
  changes.iterChanges((fromA, toA, fromB, _toB, inserted) => {
    text = splice(text, fromB, fromB + toA - fromA, inserted.toString())
  }, true)
  return text
}

interface Options {
  readonly parent: HTMLElement
  readonly label: string
  readonly text: string
  readonly readOnly: boolean
  readonly onChange: (text: string) => void
  readonly upload: Upload
  /** That of an earlier view, whose edits can then still be undone. */
  readonly earlier: EditorState | undefined
}

const takingFiles = (upload: Upload): Extension => {
  const take = (view: EditorView, files: FileList | undefined, at: number): boolean => {
    if (!files?.length || view.state.readOnly) return false
    const id = Symbol()
    view.dispatch({ effects: holdPlace.of([id, at]) })
    void upload([...files], (arrived) => {
      const insert = arrived.map(markdownOf).join("\n\n")
      const changes = view.state.changes({ from: view.state.field(places).get(id) ?? at, insert })
      view.dispatch({ changes, selection: view.state.selection.map(changes, 1) })
    })
    return true
  }
  return EditorView.domEventHandlers({
    // A word processor offers copied text as a picture too.
    paste: ({ clipboardData }, view) =>
      !clipboardData?.types.includes("text/rtf") && take(view, clipboardData?.files, view.state.selection.main.to),
    drop: (event, view) => take(view, event.dataTransfer?.files, view.posAtCoords(event) ?? view.state.doc.length),
  })
}

/** CodeMirror over a text whose own line ends are kept beside it, and changed only where the person edits. */
export const markdownView = (options: Options) => {
  const { earlier } = options
  let text = earlier?.doc.toString() ?? options.text
  const view = new EditorView({
    parent: options.parent,
    doc: text,
    extensions: [
      history(),
      earlier ? historyField.init(() => earlier.field(historyField)) : [],
      places,
      markdownLanguage,
      pasteURLAsLink,
      syntaxHighlighting(highlighting),
      keymap.of([...(options.readOnly ? [] : formats), ...markdownKeymap, ...defaultKeymap, ...historyKeymap]),
      dropCursor(),
      placeholder(options.readOnly ? "" : "Write in Markdown. Paste or drop pictures."),
      takingFiles(options.upload),
      EditorView.lineWrapping,
      EditorView.scrollMargins.of(() => ({ top: 110, bottom: 40 })),
      EditorState.readOnly.of(options.readOnly),
      EditorView.contentAttributes.of({ "aria-label": options.label, spellcheck: "true", autocapitalize: "sentences" }),
      EditorView.updateListener.of(({ transactions }) => {
        const typed = transactions.filter(
          (transaction) => transaction.docChanged && !transaction.annotation(fromOutside),
        )
        for (const { changes } of typed) text = applied(text, changes)
        if (typed.length > 0) options.onChange(text)
      }),
    ],
  })
  const show = (next: string): void => {
    if (next === text) return
    text = next
    view.dispatch({
      changes: changesBetween(view.state.doc.toString(), withPlainLineEnds(next)),
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    })
  }
  show(options.text)
  const goTo = (offset: number): void => {
    const anchor = withPlainLineEnds(text.slice(0, offset)).length
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 120 }) })
  }
  return { view, show, goTo, cursorOffset: () => offsetIn(text, view.state.selection.main.head) }
}

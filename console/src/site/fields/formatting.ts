/** What the toolbar and its shortcuts do to Markdown source. */
import { EditorSelection } from "@codemirror/state"
import type { Command } from "@codemirror/view"
import type { LucideIcon } from "lucide-react"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"
import { formatNames } from "./formatNames.ts"

/** Puts the mark around each selection, or takes it away. */
const around =
  (mark: string): Command =>
  (view) => {
    const { state } = view
    const size = mark.length
    const edit = state.changeByRange((range) => {
      // Markdown sees no emphasis in marks that enclose a space, which a double click often selects.
      const text = state.sliceDoc(range.from, range.to)
      const to = range.from + text.trimEnd().length
      const from = to - text.trim().length
      const marked = state.sliceDoc(from - size, from) === mark && state.sliceDoc(to, to + size) === mark
      const shift = marked ? -size : size
      return {
        range: EditorSelection.range(from + shift, to + shift),
        changes: marked
          ? [
              { from: from - size, to: from },
              { from: to, to: to + size },
            ]
          : [
              { from, insert: mark },
              { from: to, insert: mark },
            ],
      }
    })
    view.dispatch(edit, { userEvent: "input" })
    return true
  }

/** Begins each selected line with the mark, in place of any of its `kind`; or takes it away if all have it. */
const before =
  (mark: string, kind: RegExp): Command =>
  (view) => {
    const { doc, selection } = view.state
    const first = doc.lineAt(selection.main.from).number
    const lines = Array.from({ length: doc.lineAt(selection.main.to).number - first + 1 }, (_, at) =>
      doc.line(first + at),
    )
    const insert = lines.every(({ text }) => text.startsWith(mark)) ? "" : mark
    const changes = view.state.changes(
      lines.map(({ from, text }) => ({ from, to: from + (kind.exec(text)?.[0].length ?? 0), insert })),
    )
    view.dispatch({ changes, selection: selection.map(changes, 1), userEvent: "input" })
    return true
  }

const link: Command = (view) => {
  const { from, to } = view.state.selection.main
  const changes = [
    { from, insert: "[" },
    { from: to, insert: "](https://)" },
  ]
  view.dispatch({ changes, selection: from === to ? { anchor: from + 1 } : { anchor: to + 3, head: to + 11 } })
  return true
}

const code: Command = (view) => {
  const { doc, selection } = view.state
  const [first, last] = [doc.lineAt(selection.main.from), doc.lineAt(selection.main.to)]
  if (first.number === last.number) return around("`")(view)
  view.dispatch({
    changes: [
      { from: first.from, insert: "```\n" },
      { from: last.to, insert: "\n```" },
    ],
  })
  return true
}

const [heading, listed] = [/^#+ /, /^(?:[-*+]|\d+\.) /]

export const formats: ReadonlyArray<{ label: string; icon: LucideIcon; key: string; run: Command }> = [
  { ...formatNames.heading, run: before("## ", heading) },
  { ...formatNames.subheading, run: before("### ", heading) },
  { ...formatNames.bold, run: around("**") },
  { ...formatNames.italic, run: around("_") },
  { ...formatNames.code, run: code },
  { ...formatNames.link, run: link },
  { ...formatNames.bullets, run: before("- ", listed) },
  { ...formatNames.numbers, run: before("1. ", listed) },
  { ...formatNames.quote, run: before("> ", /^> /) },
]

export const markdownOf = ({ contentType, alt, name, url }: MediaDetail): string => {
  const escaped = (text: string) => text.replace(/[\\[\]*_`<]/g, "\\$&").replace(/\s+/g, " ")
  return contentType.startsWith("image/") ? `![${escaped(alt)}](${url})` : `[${escaped(name)}](${url})`
}

/** The controls for what the cursor is in: a link, a picture, an embed, a footnote, code or a table. */
import { Anchor, Button, NativeSelect } from "@mantine/core"
import { useViewportSize } from "@mantine/hooks"
import {
  ArrowDownToLine,
  ArrowUpToLine,
  ArrowRightToLine,
  ArrowLeftToLine,
  Columns3,
  type LucideIcon,
  Rows3,
  TextAlignCenter,
  TextAlignEnd,
  TextAlignStart,
  Trash2,
  Unlink,
} from "lucide-react"
import { type Command, type EditorState, NodeSelection } from "prosemirror-state"
import * as Tables from "prosemirror-tables"
import type { EditorView } from "prosemirror-view"
import { type ReactNode, useLayoutEffect, useRef } from "react"
import { languages } from "../../../../src/lib/site/markup/Languages.ts"
import { Tool, Toolbar } from "../fields/Toolbar.tsx"
import { around, type Found } from "./commands.ts"
import { askForEmbed } from "./EmbedForm.tsx"
import { followFootnote, footnoteAt, removeFootnote } from "./footnotes.ts"
import { askForLink } from "./LinkForm.tsx"
import { isSafe, linkAt, removeLink } from "./links.ts"
import { nodes } from "./markdown/schema.ts"
import { askForAltText, pictureAt } from "./PictureForm.tsx"
import { alignColumn } from "./tables.ts"

const tableTools: ReadonlyArray<readonly [string, LucideIcon, Command]> = [
  ["Add a row above", ArrowUpToLine, Tables.addRowBefore],
  ["Add a row below", ArrowDownToLine, Tables.addRowAfter],
  ["Add a column before", ArrowLeftToLine, Tables.addColumnBefore],
  ["Add a column after", ArrowRightToLine, Tables.addColumnAfter],
  ["Align left", TextAlignStart, alignColumn(null)],
  ["Align centre", TextAlignCenter, alignColumn("center")],
  ["Align right", TextAlignEnd, alignColumn("right")],
  ["Remove the row", Rows3, Tables.deleteRow],
  ["Remove the column", Columns3, Tables.deleteColumn],
  ["Remove the table", Trash2, Tables.deleteTable],
]

const remove =
  ({ node, pos }: Found): Command =>
  ({ tr }, dispatch) => (dispatch?.(tr.delete(pos, pos + node.nodeSize)), true)

interface Context {
  readonly label: string
  /** Where the bar goes: above the block that begins at `pos`, or else below the line that `pos` is on. */
  readonly pos: number
  readonly isBlock: boolean
  readonly controls: ReactNode
}

const contextOf = (view: EditorView, state: EditorState): Context | undefined => {
  const { selection } = state
  const inText = (act: () => unknown) => () => (view.focus(), act())
  const run = (command: Command) => inText(() => command(view.state, view.dispatch))
  const tool = (label: string, icon: LucideIcon, command: Command) => (
    <Tool key={label} {...{ label, icon }} harmful={label.startsWith("Remove")} onClick={run(command)} />
  )
  const button = (label: string, onClick: () => unknown) => (
    <Button key={label} size="compact-sm" variant="subtle" color="gray" onClick={onClick}>
      {label}
    </Button>
  )
  const at = (label: string, { node, pos }: Found, ...controls: Array<ReactNode>) => ({
    label,
    pos,
    isBlock: node.isBlock,
    controls,
  })

  const picture = pictureAt(state)
  const link = selection.empty || !picture ? linkAt(state) : undefined
  if (link) {
    const { href } = link.mark.attrs
    const address = (
      <Anchor
        key="address"
        translate="no"
        href={isSafe(href) ? href : undefined}
        target="_blank"
        rel="noreferrer"
        size="sm"
        px={8}
        truncate
      >
        {href}
      </Anchor>
    )
    const controls = [
      address,
      button(
        "Edit link",
        inText(() => askForLink(view)),
      ),
      tool("Remove the link", Unlink, removeLink),
    ]
    return { label: "Link", pos: selection.head, isBlock: false, controls }
  }
  if (picture) {
    const describe = button(
      picture.node.attrs.alt ? "Edit alt text" : "Add alt text",
      inText(() => askForAltText(view)),
    )
    return at("Picture", picture, describe, tool("Remove the picture", Trash2, remove(picture)))
  }
  if (selection instanceof NodeSelection && selection.node.type === nodes.embed) {
    const embed = { node: selection.node, pos: selection.from }
    return at(
      "Embed",
      embed,
      button(
        "Edit embed",
        inText(() => askForEmbed(view)),
      ),
      tool("Remove the embed", Trash2, remove(embed)),
    )
  }
  const code = around(selection.$from, nodes.codeBlock)
  if (code) {
    const { language } = code.node.attrs
    return at(
      "Code",
      code,
      <NativeSelect
        key="language"
        size="xs"
        variant="filled"
        aria-label="Language"
        data={[{ value: "", label: "Plain text" }, ...new Set([...languages, language].filter(Boolean))]}
        value={language}
        onChange={({ target }) => view.dispatch(view.state.tr.setNodeAttribute(code.pos, "language", target.value))}
      />,
    )
  }
  const [table, note] = [around(selection.$from, nodes.table), footnoteAt(state)]
  if (note && !(table && note.node.isBlock)) {
    const follow = button(note.node.isBlock ? "Back to the text" : "Go to the footnote", run(followFootnote))
    return at("Footnote", note, follow, tool("Remove the footnote", Trash2, removeFootnote))
  }
  return table && at("Table", table, ...tableTools.map((entry) => tool(...entry)))
}

export const ContextBar = ({ view, state }: { view: EditorView; state: EditorState }) => {
  const context = contextOf(view, state)
  const track = useRef<HTMLDivElement>(null)
  // Text flows anew when the window changes, and the bar must follow it.
  useViewportSize()
  // The bar slides down a track as long as its block, so that it stays in sight in a long table.
  useLayoutEffect(() => {
    if (context === undefined || view.state !== state) return
    const { style, parentElement, firstElementChild } = track.current!
    const [frame, bar] = [parentElement!.getBoundingClientRect(), firstElementChild!.getBoundingClientRect()]
    const box = context.isBlock
      ? (view.nodeDOM(context.pos) as Element).getBoundingClientRect()
      : view.coordsAtPos(context.pos)
    const top = context.isBlock ? box.top - bar.height + 6 : box.bottom + 6
    style.top = `${top - frame.top}px`
    style.height = `${Math.max(box.bottom - top, 0)}px`
    style.paddingLeft = `min(${context.isBlock ? frame.width : Math.max(0, box.left - frame.left - 24)}px, 100% - ${bar.width}px)`
  })
  if (context === undefined) return null
  return (
    <div ref={track} className="rich-context">
      <Toolbar key={context.label} label={context.label} onEscape={() => view.focus()}>
        {context.controls}
      </Toolbar>
    </div>
  )
}

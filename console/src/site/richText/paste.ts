import { Fragment, type Node, Slice } from "prosemirror-model"
import { type EditorState, Plugin } from "prosemirror-state"
import type { EditorView } from "prosemirror-view"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { OverLimit } from "../../../../src/lib/site/markup/MarkupLimits.ts"
import { playerFor } from "../../../../src/lib/site/markup/Players.ts"
import { notifyFailure } from "../../shell/requests.ts"
import type { Upload } from "../media/upload.ts"
import { around, type Found, insertBlock } from "./commands.ts"
import { freeLabels, relabelled } from "./footnotes.ts"
import { setLink } from "./links.ts"
import { read } from "./markdown/read.ts"
import { marks, nodes, schema } from "./markdown/schema.ts"
import { cleanHtml } from "./pastedHtml.ts"
import { uploadAt } from "./uploads.ts"

const isPlain = (block: Node): boolean =>
  block.type === nodes.paragraph &&
  block.children.every(
    (node) => node.isText && node.marks.every(({ type }) => type === marks.wrap || type === marks.bareLink),
  )

/** The page would drop the `<String>` of `Vec<String>`, so what only looks like a tag is pasted as text. */
const withoutFalseTags = (node: Node): Node => {
  if (!node.isText) return node.copy(Fragment.fromArray(node.children.map(withoutFalseTags)))
  const names = marks.source.isInSet(node.marks) ? Array.from(node.text!.matchAll(/<\/?([a-z][a-z\d]*)[\s/>]/gi)) : []
  const isFalse =
    names.length > 0 && names.every(([, name]) => document.createElement(name!) instanceof HTMLUnknownElement)
  return isFalse ? node.mark(marks.source.removeFromSet(node.marks)) : node
}

/** Null for text with no Markdown in it, which is then pasted a paragraph to a line. */
const asMarkdown = (text: string): Slice | null => {
  try {
    const blocks = read(text).blocks.map(({ node }) => withoutFalseTags(node))
    if (blocks.every(isPlain)) return null
    const opens = (block: Node | undefined) => Number(block!.type === nodes.paragraph)
    return new Slice(nodes.doc.create(null, blocks).content, opens(blocks[0]), opens(blocks.at(-1)))
  } catch (error) {
    if (error instanceof OverLimit) return null
    throw error
  }
}

/** A cell or a caption holds one line, which several blocks would break out of. */
const inOneLine = (slice: Slice, { selection: { $from } }: EditorState): Slice => {
  const isCaption = $from.parent.type === nodes.caption
  if (!isCaption && !around($from, nodes.table)) return slice
  if (!isCaption && slice.content.childCount === 1 && slice.content.firstChild!.type === nodes.table) return slice
  if (slice.content.firstChild?.type.spec.tableRole === "row") return slice
  const line: Array<Node> = []
  slice.content.descendants((node) => {
    if (node.isTextblock && node.childCount > 0 && line.length > 0)
      line.push(isCaption ? schema.text(" ") : nodes.lineBreak.create())
    if (node.isText)
      line.push(
        schema.text(
          node.text!.replaceAll("\n", " "),
          node.marks.filter(({ type }) => $from.parent.type.allowsMarkType(type)),
        ),
      )
    else if (!isCaption && node.isInline) line.push(node)
    else if (!isCaption && node.type === nodes.figure) line.push(nodes.image.create(node.attrs))
  })
  return new Slice(Fragment.from(line), 0, 0)
}

/** A word processor offers copied text as a picture too. */
const filesIn = (data: DataTransfer | null, slice: Slice): Array<File> =>
  /\S/.test(slice.content.textBetween(0, slice.content.size)) && data?.types.includes("text/html")
    ? []
    : [...(data?.files ?? [])]

const fileOf = ({ attrs: { src } }: Node): File | undefined => {
  const [, type, extension, data] = /^data:(image\/(png|jpeg|gif|webp));base64,([\w+/]+=*)$/.exec(src ?? "") ?? []
  return data === undefined ? undefined : new File([Uint8Array.fromBase64(data)], `picture.${extension}`, { type })
}

/** Pictures that come inside pasted HTML go to the library, and never into the text as data. */
const pasteWithPictures = (view: EditorView, slice: Slice, upload: Upload): boolean => {
  const tr = view.state.tr.replaceSelection(slice)
  const found: Array<Found & { file: File }> = []
  const { from, to } = tr.changedRange() ?? { from: 0, to: 0 }
  tr.doc.nodesBetween(from, to, (node, pos) => {
    const file = fileOf(node)
    if (file) found.push({ node, pos, file })
  })
  if (found.length === 0) return false
  const pasted = tr.steps.length
  for (const { node, pos } of found.toReversed()) {
    tr.replaceWith(
      pos,
      pos + node.nodeSize,
      node.textContent ? nodes.paragraph.create(null, node.firstChild!.content) : [],
    )
  }
  view.dispatch(tr.scrollIntoView())
  for (const { pos, file } of found)
    uploadAt(view, Math.min(tr.mapping.slice(pasted).map(pos, -1), view.state.doc.content.size), [file], upload)
  return true
}

/** An address links the selected words. That of a film, on an empty line, becomes its player. */
const pasteAddress = ({ state, dispatch }: EditorView, text: string): boolean => {
  const { $from, empty } = state.selection
  if (!/^https?:\/\/\S+$/.test(text) || $from.parent.type.spec.code) return false
  if (!empty)
    return (
      !/^https?:/.test(state.doc.textBetween($from.pos, state.selection.to)) && setLink(text, text)(state, dispatch)
    )
  const html = $from.depth === 1 && $from.parent.childCount === 0 && playerFor(text)
  return Boolean(html) && insertBlock(nodes.embed.create({ html }))(state, dispatch)
}

export const pasting = (upload: Upload): Plugin => {
  let lostPictures = 0
  return new Plugin({
    props: {
      transformPastedHTML: (pasted, { state }) => {
        if (pasted.includes("data-pm-slice")) return pasted
        const { html, lost } = cleanHtml(pasted, freeLabels(state.doc))
        lostPictures = lost
        return html
      },
      transformPasted: (slice, { state, dragging }) => (dragging ? slice : inOneLine(relabelled(slice, state), state)),
      clipboardTextParser: (text, _, plain) => (plain ? null : asMarkdown(text)),
      handlePaste: (view, { clipboardData }, slice) => {
        const [files, lost] = [filesIn(clipboardData, slice), lostPictures]
        lostPictures = 0
        if (files.length > 0) return (uploadAt(view, view.state.selection.to, files, upload), true)
        if (lost > 0)
          notifyFailure(
            `${counted(lost, "picture")} did not come with the text. Copy each by itself, or drop its file here.`,
          )
        return (
          pasteAddress(view, clipboardData?.getData("text/plain").trim() ?? "") ||
          pasteWithPictures(view, slice, upload)
        )
      },
      handleDrop: (view, event, slice) => {
        const files = view.dragging ? [] : filesIn(event.dataTransfer, slice)
        if (files.length > 0)
          uploadAt(view, view.posAtCoords({ left: event.clientX, top: event.clientY })!.pos, files, upload)
        return files.length > 0
      },
    },
  })
}

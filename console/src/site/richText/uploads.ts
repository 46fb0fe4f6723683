/** Files that are on their way have a placeholder, which keeps its place through whatever is typed meanwhile. */
import type { Node } from "prosemirror-model"
import { Plugin, type Transaction } from "prosemirror-state"
import { Decoration, DecorationSet, type EditorView } from "prosemirror-view"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"
import { notifyFailure } from "../../shell/requests.ts"
import { isPicture } from "../media/Thumbnail.tsx"
import type { Upload } from "../media/upload.ts"
import { around, continueAt, placeBlocks } from "./commands.ts"
import { marks, nodes, schema } from "./markdown/schema.ts"

interface Waiting {
  readonly pos: number
  readonly files: ReadonlyArray<File>
}

const placeholder = ({ pos, files }: Waiting): Decoration => {
  const textContent = `Uploading ${files.map(({ name }) => name).join(", ")}…`
  const toDom = () => Object.assign(document.createElement("span"), { className: "rich-upload", textContent })
  return Decoration.widget(pos, toDom, { side: -1, key: textContent })
}

// Positions are kept and not decorations, which would go with the text around them if that were deleted.
export const uploads: Plugin<ReadonlyArray<Waiting>> = new Plugin<ReadonlyArray<Waiting>>({
  state: {
    init: () => [],
    apply: (tr, waiting) => {
      const { began, ended } = (tr.getMeta(uploads) ?? {}) as { began?: Waiting; ended?: Waiting["files"] }
      const left = waiting.filter(({ files }) => files !== ended)
      return [...left.map(({ pos, files }) => ({ files, pos: tr.mapping.map(pos, -1) })), ...(began ? [began] : [])]
    },
  },
  props: { decorations: (state) => DecorationSet.create(state.doc, uploads.getState(state)!.map(placeholder)) },
})

const inlineOf = (media: MediaDetail): Node =>
  isPicture(media)
    ? nodes.image.create({ src: media.url, alt: media.alt })
    : schema.text(media.name, [marks.link.create({ href: media.url })])

const blockOf = (inline: Node): Node =>
  inline.isText ? nodes.paragraph.create(null, inline) : nodes.figure.createAndFill(inline.attrs)!

/** A picture gets a line of its own, except in a table. Any other file is a link. */
const withMedia = (tr: Transaction, pos: number, media: ReadonlyArray<MediaDetail>): Transaction => {
  const $pos = tr.doc.resolve(pos)
  const inlines = media.map(inlineOf)
  if (inlines.length === 0) return tr
  const staysInLine = around($pos, nodes.table) || (inlines.length === 1 && inlines[0]!.isText)
  if (staysInLine && $pos.parent.type === nodes.paragraph) return tr.insert(pos, inlines)
  const cursorWaits = tr.selection.empty && tr.selection.from === pos
  const blocks = inlines.map(blockOf)
  const end = blocks.reduce((at, { nodeSize }) => at + nodeSize, placeBlocks(tr, pos, blocks))
  return cursorWaits ? continueAt(tr, end) : tr
}

export const placeMedia = (view: EditorView, pos: number, media: ReadonlyArray<MediaDetail>): void => {
  if (!view.isDestroyed) return view.dispatch(withMedia(view.state.tr, pos, media))
  for (const { name } of media)
    notifyFailure(`${name} is in the library, but its place in the text has gone. Insert it again.`)
}

export const uploadAt = (view: EditorView, pos: number, files: ReadonlyArray<File>, upload: Upload): void => {
  view.dispatch(view.state.tr.setMeta(uploads, { began: { pos, files } }))
  void upload(files, (media) => {
    const place = uploads.getState(view.state)!.find((waiting) => waiting.files === files)!
    view.dispatch(view.state.tr.setMeta(uploads, { ended: files }))
    placeMedia(view, place.pos, media)
  })
}

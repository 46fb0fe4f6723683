import type { Mark } from "prosemirror-model"
import { type Command, type EditorState, Plugin, TextSelection } from "prosemirror-state"
import { marks, schema } from "./markdown/schema.ts"
import { markdown } from "./markdown/tokens.ts"

export interface Link {
  readonly mark: Mark
  readonly from: number
  readonly to: number
}

/** The whole of the link that the selection lies in, or that the cursor touches. */
export const linkAt = ({ selection: { $from, from, to } }: EditorState): Link | undefined => {
  const links: Array<Link> = []
  $from.parent.forEach((node, offset) => {
    const mark = marks.link.isInSet(node.marks)
    const [start, last] = [$from.start() + offset, links.at(-1)]
    if (mark)
      links.push({
        mark,
        from: last?.to === start && last.mark.eq(mark) ? links.pop()!.from : start,
        to: start + node.nodeSize,
      })
  })
  return links.findLast((link) => link.from <= from && to <= link.to)
}

/** What a person means by what they typed, if it is an address that a page may link to. */
export const addressOf = (typed: string): string | undefined => {
  const text = typed.trim()
  if (/^(?:[/#]|\.\.?\/|https?:\/\/.|mailto:|tel:|ftp:)/i.test(text)) return text
  if (/^[^\s@/:]+@[^\s@/]+\.\p{L}{2,}$/u.test(text)) return `mailto:${text}`
  return /^[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*\.\p{L}{2,}(?:[:/?#]\S*)?$/u.test(text) ? `https://${text}` : undefined
}

export const isSafe = (href: string): boolean => markdown.validateLink(href)

export const mayLink = ({ selection: { $from, empty } }: EditorState): boolean =>
  !empty || $from.parent.type.allowsMarkType(marks.link)

/** Links the selection, or the link that the cursor is in. With neither, it inserts `text` as a link. */
export const setLink =
  (href: string, text: string): Command =>
  (state, dispatch) => {
    const { tr, selection } = state
    const old = linkAt(state)
    const { from, to } = old ?? selection
    const mark = old?.mark.attrs.href === href ? old.mark : marks.link.create({ href, title: old?.mark.attrs.title })
    if (from === to) tr.replaceSelectionWith(schema.text(text, mark.addToSet(selection.$from.marks())), false)
    else tr.addMark(from, to, mark).setSelection(TextSelection.near(tr.doc.resolve(to), -1))
    dispatch?.(tr.scrollIntoView())
    return true
  }

export const removeLink: Command = (state, dispatch) => {
  const { from, to } = linkAt(state) ?? state.selection
  dispatch?.(state.tr.removeMark(from, to, marks.link))
  return true
}

/** What is typed after a link goes on as the text before the link did, and not in the link's own bold or code. */
export const afterLinks: Plugin = new Plugin({
  appendTransaction: (_transactions, _old, state) => {
    const { $from, empty } = state.selection
    const link = empty && !state.storedMarks && $from.marks().length > 0 ? linkAt(state) : undefined
    if (link?.to !== $from.pos) return null
    const outside = [state.doc.resolve(link.from).nodeBefore, $from.nodeAfter].flatMap((node) => node?.marks ?? [])
    return state.tr.setStoredMarks($from.marks().filter((mark) => mark.isInSet(outside)))
  },
})

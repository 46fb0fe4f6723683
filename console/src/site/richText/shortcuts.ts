/** Markdown that is typed becomes what it stands for. Backspace gives the typed text back. */
import { InputRule, inputRules, textblockTypeInputRule, wrappingInputRule } from "prosemirror-inputrules"
import type { Attrs, MarkType } from "prosemirror-model"
import { wrapRangeInList } from "prosemirror-schema-list"
import type { Command, EditorState, Plugin } from "prosemirror-state"
import { ownHeadingId } from "../../../../src/lib/site/markup/Dialect.ts"
import { continueAt, placeBlocks } from "./commands.ts"
import { addressOf } from "./links.ts"
import { marks, nodes } from "./markdown/schema.ts"

/** What is being typed is not in the document yet, and may be many characters, as from an input method. */
const withTyped = ({ tr }: EditorState, [whole]: RegExpMatchArray, start: number, end: number) =>
  tr.insertText(whole.slice(end - start), end)

/** `pattern` has two groups: what opens the mark, and the text inside. */
const markRule = (
  pattern: RegExp,
  type: MarkType,
  attrsOf: (match: RegExpMatchArray) => Attrs | undefined = () => ({}),
) =>
  new InputRule(
    pattern,
    (state, match, start, end) => {
      const [whole, opening = "", text = ""] = match
      const attrs = attrsOf(match)
      if (!attrs || !state.selection.$from.parent.type.allowsMarkType(type)) return null
      return withTyped(state, match, start, end)
        .delete(start + opening.length + text.length, start + whole.length)
        .delete(start, start + opening.length)
        .addMark(start, start + text.length, type.create(attrs))
        .removeStoredMark(type)
    },
    { inCodeMark: false },
  )

/** Not within a word, nor within code that is still open. */
const delimited = (delimiter: string): RegExp => {
  const [mark, all] = [`[${delimiter[0]}]`, `[${delimiter[0]}]{${delimiter.length}}`]
  const inside = `(?!${mark})\\S(?:(?:(?!${mark}).)*(?!${mark})\\S)?`
  return new RegExp(`(?<![\\p{L}\\p{N}/\\\\]|${mark}|\`[^\`]*)(${all})(${inside})${all}$`, "u")
}

const task = new InputRule(/^\[([ x]?)\] $/, (state, [, tick], start, end) => {
  const tr = state.tr.delete(start, end)
  const { $from } = tr.selection
  const opensItem = $from.node(-1).type === nodes.item && $from.index(-1) === 0
  if (!opensItem && !wrapRangeInList(tr, $from.blockRange()!, nodes.bulletList)) return null
  return tr.setNodeAttribute(tr.selection.$from.before(-1), "checked", tick === "x")
})

const rule = new InputRule(/^(?:---|___|\*\*\*)$/, (state, _, start, end) => {
  const { parent } = state.selection.$from
  if (parent.type !== nodes.paragraph || state.selection.$from.node(-1).type.spec.tableRole) return null
  const tr = state.tr.delete(start, end)
  return continueAt(tr, placeBlocks(tr, start, [nodes.rule.create()]) + 1)
})

const headingId = new InputRule(new RegExp(` ?${ownHeadingId.source}`, "u"), (state, [, id], start, end) => {
  const { $from } = state.selection
  if ($from.parent.type !== nodes.heading || end !== $from.end()) return null
  return state.tr.delete(start, end).setNodeAttribute($from.before(), "id", id)
})

const fence = /^```([\w+#-]*)/

export const shortcuts: Plugin = inputRules({
  rules: [
    textblockTypeInputRule(/^(#{1,6}) $/, nodes.heading, ([, hashes]) => ({ level: hashes!.length })),
    textblockTypeInputRule(new RegExp(`${fence.source} $`), nodes.codeBlock, ([, language]) => ({ language })),
    wrappingInputRule(/^> $/, nodes.quote),
    wrappingInputRule(/^[-*+] $/, nodes.bulletList),
    // A year that ends a sentence begins no list.
    wrappingInputRule(/^(\d{1,3})[.)] $/, nodes.orderedList, ([, start]) => ({ start: Number(start) })),
    task,
    rule,
    headingId,
    markRule(/(?<!`)(`)([^`\uFFFC]+)`$/, marks.code),
    ...["**", "__"].map((delimiter) => markRule(delimited(delimiter), marks.strong)),
    ...["*", "_"].map((delimiter) => markRule(delimited(delimiter), marks.emphasis)),
    markRule(delimited("~~"), marks.strike),
    markRule(/(?<![!\\]|`[^`]*)(\[)([^[\]]+)\]\(([^\s()]+)\)$/, marks.link, ([, , , typed]) => {
      const href = addressOf(typed!)
      return href === undefined ? undefined : { href }
    }),
  ],
})

/** Three backticks and a language, followed by Enter. */
export const blockOnEnter: Command = ({ selection: { $from }, tr }, dispatch) => {
  const [typed, language] = fence.exec($from.parent.textContent) ?? []
  if ($from.parent.type !== nodes.paragraph || typed?.length !== $from.parent.content.size) return false
  dispatch?.(
    tr.delete($from.start(), $from.end()).setBlockType($from.start(), $from.start(), nodes.codeBlock, { language }),
  )
  return true
}

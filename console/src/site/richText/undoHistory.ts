import { history } from "prosemirror-history"
import { Plugin, type Transaction } from "prosemirror-state"
import { UndoStep } from "./UndoStep.ts"

const { spec } = history()

const withUndoSteps = (tr: Transaction): Transaction =>
  Object.create(tr, { steps: { value: tr.steps.map((step) => UndoStep.of(step)) } })

/** ProseMirror's history, made to leave what a colleague has written inside one's own edits. */
export const undoHistory: Plugin = new Plugin({
  ...spec,
  state: { ...spec.state!, apply: (tr, ...rest) => spec.state!.apply(withUndoSteps(tr), ...rest) },
  // As under prosemirror-collab: an undone step stays in the history, so that earlier ones find what it brought back.
  historyPreserveItems: true,
})

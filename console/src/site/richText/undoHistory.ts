import { history } from "prosemirror-history"
import { Plugin } from "prosemirror-state"

/**
 * The history joins a run of keys into one step, whose undo would also delete what a colleague has written inside it.
 * `historyPreserveItems`, which prosemirror-collab sets too, keeps the keys apart.
 */
export const undoHistory: ReadonlyArray<Plugin> = [history(), new Plugin({ historyPreserveItems: true })]

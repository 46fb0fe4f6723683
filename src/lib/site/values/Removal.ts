/** Whether an edit removes so much that the text before it is worth a version of its own. */
import type { Values } from "../../../services/site/model/Content.ts"
import { charactersRemoved } from "./TextChanges.ts"

/** About a sentence. */
const muchCharacters = 50

/** About a word. Below this, even all of a value is only a correction. */
const fewCharacters = 5

const textIn = (value: unknown): string => {
  if (typeof value === "object" && value !== null) return Object.values(value).map(textIn).join(" ")
  return typeof value === "string" ? value : ""
}

/** A sentence's worth of any one value, or half of a short one. */
export const removesMuch = (before: Values, after: Values): boolean =>
  Object.keys(before).some((id) => {
    if (before[id] === after[id]) return false
    const text = textIn(before[id])
    const much = Math.max(fewCharacters, Math.min(muchCharacters, text.length / 2))
    return charactersRemoved(text, textIn(after[id])) >= much
  })

import { Text } from "@mantine/core"
import type { DraftState, Editing } from "./Draft.ts"
import { readyOf } from "./edits.ts"

const inWords = (state: DraftState): readonly [text: string, color: string] => {
  if (state.edits.length === 0) return [state.document ? "Saved" : "", "dimmed"]
  if (!state.error && readyOf(state, state.edits).length > 0) return ["Saving…", "dimmed"]
  return state.kept ? ["Not saved, but kept in this browser", "yellow"] : ["Not saved. Keep this tab open", "red"]
}

export const SaveState = ({ state, readOnly }: Editing) => {
  const [text, color] = inWords(state)
  return (
    <Text role="status" aria-label="Saving" size="xs" c={color}>
      {readOnly && state.edits.length === 0 ? "" : text}
    </Text>
  )
}

import { Text } from "@mantine/core"
import type { DraftState, Editing } from "./Draft.ts"
import { readyOf } from "./edits.ts"

const inWords = (state: DraftState): readonly [text: string, color: string] => {
  const { edits, error, isSlow, wantsVersion, uploads, unentered } = state
  const isUnderWay = !error && !isSlow
  if (uploads.length > 0 && isUnderWay) return ["Uploading…", "dimmed"]
  if (isUnderWay && (wantsVersion || readyOf(state, edits).length > 0)) return ["Saving…", "dimmed"]
  if (edits.length === 0) {
    if (unentered !== "") return ["Press Enter to add it", "dimmed"]
    if (wantsVersion) return ["Saved, but not yet as a version", "yellow"]
    return [state.document ? "Saved" : "", "dimmed"]
  }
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

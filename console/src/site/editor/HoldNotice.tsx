import { Alert } from "@mantine/core"
import type { Editing } from "./Draft.ts"

export const HoldNotice = ({ state: { document } }: Editing) => {
  if (!document?.holdReason) return null
  const [title, advice] = document.held
    ? ["Its schedule is held", "Publish it, or change or cancel the schedule."]
    : ["The import held this as a draft", "Publishing shows all of its text to everyone, so check it first."]
  return (
    <Alert color="yellow" title={title} style={{ overflowWrap: "anywhere" }}>
      {document.holdReason} {advice}
    </Alert>
  )
}

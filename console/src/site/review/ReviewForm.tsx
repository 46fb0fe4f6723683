import { useState } from "react"
import { site, useCan } from "../api.ts"
import { notify, useAction } from "../../shell/requests.ts"
import { limits } from "../../../../src/services/site/model/Limits.ts"
import { Notes, useNotes } from "./Notes.tsx"
import { Failure } from "../../shell/States.tsx"
import { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { Comparison } from "../editor/History.tsx"
import { Alert, Button, Group, Stack, Text, Textarea } from "@mantine/core"

type Step = "submit" | "approve" | "requestChanges" | "comment"

const said: Record<Step, string> = {
  submit: "It is in the editors’ queue.",
  approve: "It is approved.",
  requestChanges: "It is back with its writer.",
  comment: "The note is saved.",
}

interface Props {
  /** As it was when the person asked to see it. Every step names this version, so none is about words that came later. */
  readonly document: DocumentSummary
  readonly onDone: () => void
}

/** The difference from what is live, the notes so far, and what this person may do next. */
export const ReviewForm = ({ document, onDone }: Props) => {
  const { id, version, review, liveUrl } = document
  const [note, setNote] = useState("")
  const mayReview = useCan()("review")
  const act = useAction((step: Step) => site.review[step]({ params: { id }, payload: { note, version } }), {
    inline: true,
    onSuccess: (_, step) => {
      notify(said[step])
      setNote("")
      if (step !== "comment") onDone()
    },
  })
  const button = (step: Step, label: string, variant = "default") => (
    <Button
      variant={variant}
      disabled={act.isPending ? act.variables !== step : step === "comment" && note.trim() === ""}
      loading={act.isPending && act.variables === step}
      onClick={() => act.mutate(step)}
    >
      {label}
    </Button>
  )
  return (
    <Stack gap="md">
      <Text size="sm" c="dimmed">
        {liveUrl === null
          ? "It is not live, so all of this is new to visitors."
          : "How the draft differs from what is live."}
      </Text>
      <Comparison id={id} from={version} fromEdition="live" to={version} />
      <Notes notes={useNotes(id).data ?? []} />
      {review === "approved" && <Alert color="pine">This version is approved. An edit would void that.</Alert>}
      <Textarea
        label="Note"
        autosize
        minRows={2}
        maxLength={limits.textLength}
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      <Failure error={act.error} />
      <Group justify="flex-end" gap="xs">
        {button("comment", "Leave the note")}
        {(review === null || review === "changes-requested") &&
          button("submit", "Submit for review", mayReview ? "default" : "filled")}
        {mayReview && button("requestChanges", "Ask for changes")}
        {mayReview && button("approve", "Approve", "filled")}
      </Group>
    </Stack>
  )
}

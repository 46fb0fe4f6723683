/** Review, as the editor of one document shows it. */
import * as Effect from "effect/Effect"
import { useState } from "react"
import { useCan } from "../api.ts"
import { useAction } from "../../shell/requests.ts"
import { ReviewForm } from "./ReviewForm.tsx"
import { Notes, useNotes } from "./Notes.tsx"
import type { Editing } from "../editor/Draft.ts"
import { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { Alert, Button, Modal } from "@mantine/core"
import { MessageSquareText } from "lucide-react"

/** It is the main button for someone who cannot publish. */
export const ReviewButton = ({ draft, review }: Pick<Editing, "draft"> & Pick<DocumentDetail, "review">) => {
  const [shown, setShown] = useState<DocumentDetail>()
  const open = useAction(() => draft.asShown(Effect.succeed), { onSuccess: setShown })
  const close = () => setShown(undefined)
  const mayPublish = useCan()("publish")
  const label = mayPublish || review === "submitted" || review === "approved" ? "Review" : "Submit…"
  return (
    <>
      <Button
        className={mayPublish ? "editor-compact" : undefined}
        size="xs"
        variant={mayPublish ? "default" : "filled"}
        aria-label={label}
        leftSection={<MessageSquareText />}
        onClick={() => open.mutate()}
      >
        {label}
      </Button>
      <Modal opened={shown !== undefined} onClose={close} title="Review" size="xl">
        {shown && <ReviewForm document={shown} onDone={close} />}
      </Modal>
    </>
  )
}

const ChangesAsked = ({ id }: { id: string }) => {
  const notes = useNotes(id).data ?? []
  return (
    <Alert color="yellow" title="An editor has asked for changes">
      <Notes notes={notes.slice(notes.findLastIndex(({ kind }) => kind === "changes-requested"))} />
    </Alert>
  )
}

export const ReviewNotice = ({ state: { document, collection } }: Editing) => {
  if (document?.review === "changes-requested") return <ChangesAsked id={document.id} />
  const isWaiting = document !== undefined && (document.changed || document.liveUrl === null)
  const isPlanned = isWaiting && document.scheduledAt !== null && !document.held
  if (!collection.requiresApproval || !isPlanned || document.review === "approved") return null
  return <Alert color="yellow">This version is not approved. Unless it is by then, its schedule will be held.</Alert>
}

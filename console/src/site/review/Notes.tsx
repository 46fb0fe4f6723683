import { useRead } from "../../shell/requests.ts"
import { site, useNames } from "../api.ts"
import { Time } from "../../shell/Time.tsx"
import { NoteKind } from "../../../../src/services/site/model/Note.ts"
import { NoteDetail } from "../../../../src/services/site/api/ReviewApi.ts"
import * as Effect from "effect/Effect"
import { Stack, Text } from "@mantine/core"

const verbs: Record<NoteKind, string> = {
  submitted: "submitted it",
  approved: "approved it",
  "changes-requested": "asked for changes",
  commented: "wrote",
}

export const useNotes = (id: string) =>
  useRead(
    ["notes", id],
    Effect.map(site.review.notes({ params: { id } }), ({ notes }) => notes),
  )

export const Notes = ({ notes }: { notes: ReadonlyArray<NoteDetail> }) => {
  const nameOf = useNames()
  if (notes.length === 0) return null
  return (
    <Stack gap="xs" role="list" aria-label="Notes">
      {notes.map(({ id, kind, text, by, token, at }) => (
        <div key={id} role="listitem">
          <Text size="xs" c="dimmed">
            {nameOf(by, token)} {verbs[kind]} <Time at={at} />
          </Text>
          <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {text}
          </Text>
        </div>
      ))}
    </Stack>
  )
}

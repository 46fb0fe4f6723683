import { Button, Checkbox, Group, Radio, Stack, Text } from "@mantine/core"
import { useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { FilesDeleted, type Revert as Request } from "../../../../src/services/site/api/HistoryApi.ts"
import type { Document } from "../../../../src/services/site/model/Document.ts"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { site } from "../api.ts"
import type { Editing } from "./Draft.ts"

type Props = Editing & { readonly document: DocumentDetail; readonly to: number; readonly onDone: () => void }
type FileChoice = Request["deletedFiles"]

interface FilesProps {
  readonly files: FilesDeleted
  readonly value: FileChoice
  readonly onChange: (choice: FileChoice) => void
}

const DeletedFiles = ({ files: { trashed, gone }, value, onChange }: FilesProps) => (
  <Radio.Group
    role="alert"
    label={`This version shows ${counted(trashed.length + gone, "file")} that someone has deleted`}
    description={gone > 0 && `${counted(gone, "file")} cannot be recovered.`}
    value={value ?? null}
    onChange={(choice) => onChange(choice as FileChoice)}
  >
    <Stack gap={6} mt={6}>
      {trashed.length > 0 && <Radio value="recover" label={`Take ${trashed.join(", ")} out of the trash`} />}
      <Radio value="leave" label="Revert anyway, with broken pictures or links" />
    </Stack>
  </Radio.Group>
)

const useAddressAt = (id: string, version: number): string | undefined => {
  const query = { after: version + 1, limit: 1 }
  const { data } = useRead(["version", id, version], site.history.ofDocument({ params: { id }, query }))
  return (data?.versions[0]?.state as Document | null | undefined)?.draft.path
}

export const Revert = ({ draft, document, to, onDone }: Props) => {
  const [choices, setChoices] = useState<Omit<Request, "to">>({})
  const { keep = [], address = false, deletedFiles } = choices
  const choose = (more: typeof choices) => setChoices({ ...choices, ...more })
  const revert = useAction(
    () =>
      draft.asShown(({ id, version }) => site.history.revert({ params: { id }, payload: { ...choices, to, version } })),
    { inline: true, done: "That version is the draft now.", onSuccess: onDone },
  )
  const { error } = revert
  const refused = draft.state.collection.fields.find(({ name }) => error && "field" in error && error.field === name)
  const oldAddress = useAddressAt(document.id, to)
  const offersAddress = oldAddress !== undefined && oldAddress !== document.url && !document.slugFollowsTitle
  return (
    <Stack className="history-revert" gap="sm">
      {error instanceof FilesDeleted ? (
        <DeletedFiles files={error} value={deletedFiles} onChange={(choice) => choose({ deletedFiles: choice })} />
      ) : (
        <Failure error={error} />
      )}
      {refused && (
        <Checkbox
          label={`Revert all else, and keep the present “${refused.label}”`}
          checked={keep.includes(refused.name)}
          onChange={({ target }) =>
            choose({ keep: target.checked ? [...keep, refused.name] : keep.filter((name) => name !== refused.name) })
          }
        />
      )}
      {offersAddress && (
        <Checkbox
          label={
            <>
              Also move it back to <span translate="no">{oldAddress}</span>
            </>
          }
          description={
            <>
              Otherwise it stays at <span translate="no">{document.url}</span>
            </>
          }
          style={{ overflowWrap: "anywhere" }}
          checked={address}
          onChange={({ target }) => choose({ address: target.checked })}
        />
      )}
      <Group justify="space-between" gap="xs">
        <Text size="xs" c="dimmed" flex="1 1 14rem">
          It becomes the draft. The present draft stays in the history, and the live page waits for the next publish.
        </Text>
        <Button loading={revert.isPending} onClick={() => revert.mutate()}>
          Revert to this version
        </Button>
      </Group>
    </Stack>
  )
}

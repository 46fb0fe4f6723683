import { Button, Checkbox, Group, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import { useState } from "react"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { useAction } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { site } from "../api.ts"
import type { Editing } from "./Draft.ts"

type Props = Editing & { readonly document: DocumentDetail }

export const Revert = ({ draft, document, to, onDone }: Props & { to: number; onDone: () => void }) => {
  const [keep, setKeep] = useState<ReadonlyArray<string>>([])
  const revert = useAction(
    () =>
      Effect.flatMap(draft.whenSaved, ({ version }) =>
        site.history.revert({ params: { id: document.id }, payload: { to, version, keep } }),
      ),
    { inline: true, done: "That version is the draft now.", onSuccess: onDone },
  )
  const refused = draft.state.collection.fields.find(
    ({ name }) => revert.error && "field" in revert.error && revert.error.field === name,
  )
  return (
    <>
      <Failure error={revert.error} />
      {refused && (
        <Checkbox
          label={`Revert all else, and keep the present “${refused.label}”`}
          checked={keep.includes(refused.name)}
          onChange={({ target }) =>
            setKeep(target.checked ? [...keep, refused.name] : keep.filter((name) => name !== refused.name))
          }
        />
      )}
      <Group className="history-revert" justify="space-between" gap="xs">
        <Text size="xs" c="dimmed" flex="1 1 14rem">
          It becomes the draft. The present draft stays in the history, and the live page waits for the next publish.
        </Text>
        <Button loading={revert.isPending} onClick={() => revert.mutate()}>
          Revert to this version
        </Button>
      </Group>
    </>
  )
}

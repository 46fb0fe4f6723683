import { Button, Code, Group, Paper, Stack, Text, Title } from "@mantine/core"
import { useEffect, useRef } from "react"
import { asText, hunksOf } from "../../../../src/lib/site/values/Hunks.ts"
import { useMe, useNames } from "../api.ts"
import { Difference } from "./Difference.tsx"
import type { Editing } from "./Draft.ts"
import { type Edit, isInConflict, isOrphan, savedValue } from "./edits.ts"

const Conflict = ({ draft, state, edit }: Editing & { edit: Edit }) => {
  const nameOf = useNames()
  const [me, other] = [useMe().id, state.document?.updatedBy ?? ""]
  const card = useRef<HTMLDivElement>(null)
  useEffect(() => {
    card.current?.scrollIntoView({ block: "center" })
  }, [])
  const orphan = isOrphan(state, edit)
  const mine = asText(edit.value ?? "")
  return (
    <Paper ref={card} role="alert" p="md" bd="1px solid yellow.5">
      <Stack gap="sm">
        <Title order={2} size="h3">
          {orphan
            ? `“${edit.label}” was removed or changed type while you wrote`
            : other === me
              ? `You also changed “${edit.label}” in another tab or browser`
              : `${nameOf(other)} also changed “${edit.label}”`}
        </Title>
        <Text size="sm" c="dimmed">
          {orphan
            ? "This is what you typed. Copy what you still want."
            : "Struck out is what only theirs has; underlined is what only yours has. You can go on editing yours first. If you keep it, theirs stays in the history."}
        </Text>
        {orphan ? (
          <Code block style={{ whiteSpace: "pre-wrap" }}>
            {mine}
          </Code>
        ) : (
          <Difference hunks={hunksOf(asText(savedValue(state, edit.key) ?? ""), mine)} />
        )}
        <Group gap="xs">
          {!orphan && <Button onClick={() => draft.choose(edit.key, "mine")}>Keep mine</Button>}
          <Button variant="default" onClick={() => draft.choose(edit.key, "theirs")}>
            {orphan ? "Discard it" : "Discard mine"}
          </Button>
        </Group>
      </Stack>
    </Paper>
  )
}

/** Until the person chooses, their value stays in its control and in this browser, and all others go on saving. */
export const Conflicts = (editing: Editing) =>
  editing.state.edits
    .filter((edit) => isInConflict(editing.state, edit))
    .map((edit) => <Conflict key={edit.key} {...editing} edit={edit} />)

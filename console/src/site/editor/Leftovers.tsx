import { Alert, Button, Code, Group, Paper, Stack, Text, Title } from "@mantine/core"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { asText } from "../../../../src/lib/site/values/Hunks.ts"
import { formatTime } from "../../shell/Time.tsx"
import type { Editing } from "./Draft.ts"
import { type Edit, isOrphan, mergeOf, rebased, savedValue } from "./edits.ts"
import type { Note } from "./Recovery.ts"
import { ChangeOf } from "./Values.tsx"

const Leftover = ({ draft, state, readOnly, note, edit }: Editing & { note: Note; edit: Edit }) => {
  const usable = !readOnly && !isOrphan(state, edit)
  const isUnsavedHere = state.edits.some(({ key }) => key === edit.key)
  return (
    <Paper role="alert" p="md" bd="1px solid yellow.5">
      <Stack gap="sm">
        <Title order={2} size="h3">
          Another tab left unsaved changes to “{edit.label}”
        </Title>
        <Text size="sm" c="dimmed">
          They are from {formatTime(note.writtenAt)}.{" "}
          {usable
            ? "Underlined is what they add; struck out is what they remove. If you use them, what is here now is saved first and stays in the history."
            : "They cannot be saved here. Copy what you still want."}
        </Text>
        {usable ? (
          <ChangeOf
            saved={state}
            change={{ key: edit.key, before: savedValue(state, edit.key), after: mergeOf(state, edit).value }}
          />
        ) : (
          <Code block translate="no" style={{ whiteSpace: "pre-wrap" }}>
            {asText(edit.value ?? "")}
          </Code>
        )}
        <Group gap="xs">
          {usable && (
            <Button disabled={isUnsavedHere} onClick={() => draft.settle(note, edit, "use")}>
              Use them
            </Button>
          )}
          <Button variant="default" onClick={() => draft.settle(note, edit, "discard")}>
            Discard them
          </Button>
        </Group>
      </Stack>
    </Paper>
  )
}

/** What closed tabs left, beyond the one note that this editor took up. It stays until the person decides. */
export const Leftovers = (editing: Editing) =>
  editing.state.leftovers.flatMap((note) =>
    rebased(editing.state, note.edits).map((edit) => (
      <Leftover key={note.name + edit.key} {...editing} note={note} edit={edit} />
    )),
  )

/** New documents that were never saved have nothing to do with each other, so each gets an editor of its own. */
export const Unstarted = ({ state }: Editing) =>
  state.unstarted > 0 && (
    <Alert color="yellow">
      This browser keeps {counted(state.unstarted, "more unsaved draft")} for {state.collection.label}. One opens each
      time you press New there.
    </Alert>
  )

import { Button, Group, Modal, Paper, Stack, Text } from "@mantine/core"
import { useWindowEvent } from "@mantine/hooks"
import { useBlocker } from "react-router"
import { Failure } from "../shell/States.tsx"

interface Props {
  readonly changed: boolean
  readonly action: { readonly error: unknown; readonly isPending: boolean }
  /** As in `Failure`. */
  readonly overwrite?: (version: number) => unknown
  readonly onDiscard: () => void
}

/** Ends a form that is saved as a whole. While it has changes, it stays in view and asks before the screen is left. */
export const SaveBar = ({ changed, action, overwrite, onDiscard }: Props) => {
  const blocker = useBlocker(changed)
  useWindowEvent("beforeunload", (event) => changed && event.preventDefault())
  return (
    <>
      {changed && (
        <Paper withBorder shadow="lg" p="sm" pl="lg" pos="sticky" bottom={16} style={{ zIndex: 10 }}>
          <Stack gap="xs">
            <Failure overwrite={overwrite} error={action.error} />
            <Group gap="xs">
              <Text size="sm" flex={1}>
                Not saved yet
              </Text>
              <Button variant="default" onClick={onDiscard}>
                Discard
              </Button>
              <Button type="submit" loading={action.isPending}>
                Save
              </Button>
            </Group>
          </Stack>
        </Paper>
      )}
      <Modal opened={blocker.state === "blocked"} onClose={() => blocker.reset?.()} title="Leave without saving?">
        <Text size="sm">Your changes on this screen will be lost.</Text>
        <Group justify="flex-end" gap="xs" mt="md">
          <Button variant="default" onClick={() => blocker.reset?.()} data-autofocus>
            Stay
          </Button>
          <Button color="red" onClick={() => blocker.proceed?.()}>
            Leave
          </Button>
        </Group>
      </Modal>
    </>
  )
}

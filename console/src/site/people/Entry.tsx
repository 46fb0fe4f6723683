import { Button, Group, Stack, Text } from "@mantine/core"
import type { ReactNode } from "react"

interface Props {
  readonly title: string
  /** The words on its button, if it has one. */
  readonly action: string | false
  readonly onAction: () => void
  readonly children: ReactNode
}

/** One of a person's passkeys or sign-ins. */
export const Entry = ({ title, action, onAction, children }: Props) => (
  <Group justify="space-between" wrap="nowrap" role="group" aria-label={title}>
    <Stack gap={0} miw={0}>
      <Text size="sm" fw={550} truncate>
        {title}
      </Text>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </Stack>
    {action && (
      <Button size="xs" variant="default" flex="none" onClick={onAction}>
        {action}
      </Button>
    )}
  </Group>
)

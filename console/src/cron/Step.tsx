import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core"
import { Check } from "lucide-react"
import type { ReactNode } from "react"

interface Props {
  readonly number: number
  readonly title: string
  readonly description?: ReactNode
  readonly done?: boolean
  readonly children?: ReactNode
}

/** One numbered part of a guided flow. */
export const Step = ({ number, title, description, done, children }: Props) => (
  <Group align="flex-start" gap="sm" wrap="nowrap">
    <ThemeIcon radius="xl" size={24} variant={done ? "filled" : "light"} fz="xs" fw={600}>
      {done ? <Check role="img" aria-label="Done" /> : number}
    </ThemeIcon>
    <Stack gap="sm" flex={1} miw={0}>
      <div>
        <Title order={3} pt={2}>
          {title}
        </Title>
        {description && (
          <Text size="sm" c="dimmed" maw="42rem" mt={2}>
            {description}
          </Text>
        )}
      </div>
      {children}
    </Stack>
  </Group>
)

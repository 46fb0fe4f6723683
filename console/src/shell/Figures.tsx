/** Status marks, notices and figures. */
import { Alert, Group, Paper, SimpleGrid, Stack, Text } from "@mantine/core"
import { CircleCheck, Info, OctagonAlert, TriangleAlert } from "lucide-react"
import type { ReactNode } from "react"
import { messageOf } from "./failures.ts"
import { formatTime } from "./Time.tsx"

/** Each has a shape as well as a colour. */
export const tones = {
  good: { color: "green", icon: CircleCheck, label: "Fine" },
  notice: { color: "blue", icon: Info, label: "Notice" },
  warning: { color: "yellow", icon: TriangleAlert, label: "Warning" },
  critical: { color: "red", icon: OctagonAlert, label: "Critical" },
}
export type Tone = keyof typeof tones

export const ToneMark = ({ tone }: { tone: Tone }) => {
  const { icon: Icon, color, label } = tones[tone]
  return <Icon role="img" aria-label={label} color={`var(--mantine-color-${color}-text)`} style={{ marginTop: 2 }} />
}

interface NoticeProps {
  readonly tone: Tone
  readonly title?: ReactNode
  readonly actions?: ReactNode
  readonly children?: ReactNode
}

export const Notice = ({ tone, title, actions, children }: NoticeProps) => (
  <Alert role="status" color={tones[tone].color} radius="lg">
    <Group justify="space-between" gap="sm">
      <Group flex="1 1 16rem" gap="sm" wrap="nowrap" align="flex-start" miw={0}>
        <ToneMark tone={tone} />
        <Stack gap={2} miw={0} style={{ overflowWrap: "anywhere" }}>
          {title && <strong style={{ fontWeight: 600 }}>{title}</strong>}
          {children && <div>{children}</div>}
        </Stack>
      </Group>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  </Alert>
)

/** On a screen that refreshes itself, old data must not pass for new. */
export const Outdated = ({ query }: { query: { isRefetchError: boolean; error: unknown; dataUpdatedAt: number } }) =>
  query.isRefetchError && (
    <Notice tone="warning" title={`This is how things stood at ${formatTime(query.dataUpdatedAt)}`}>
      {messageOf(query.error)}
    </Notice>
  )

export const Figures = ({ children }: { children: ReactNode }) => (
  <SimpleGrid component="dl" cols={{ base: 2, sm: 4 }} spacing="sm" m={0}>
    {children}
  </SimpleGrid>
)

export const Figure = ({ label, note, children }: { label: string; note?: ReactNode; children: ReactNode }) => (
  <Paper withBorder px="md" py="sm">
    <Text component="dt" size="xs" c="dimmed">
      {label}
    </Text>
    <Text component="dd" m={0} mt={2} fz={{ base: 16, sm: 20 }} fw={550} lh={1.4}>
      {children}
      {note && (
        <Text span display="block" size="xs" c="dimmed" fw={400}>
          {note}
        </Text>
      )}
    </Text>
  </Paper>
)

/** Names beside their values. One without a value is left out. */
export const Facts = ({ facts }: { facts: Record<string, ReactNode> }) => (
  <dl
    style={{
      display: "grid",
      gridTemplateColumns: "auto minmax(0, 1fr)",
      gap: "8px 20px",
      alignItems: "baseline",
      margin: 0,
    }}
  >
    {Object.entries(facts)
      .filter(([, value]) => value)
      .map(([name, value]) => (
        <div key={name} style={{ display: "contents" }}>
          <Text component="dt" size="sm" c="dimmed">
            {name}
          </Text>
          <dd style={{ margin: 0, overflowWrap: "anywhere" }}>{value}</dd>
        </div>
      ))}
  </dl>
)

import { Anchor, Box, Group, Paper, Stack, Text, Title } from "@mantine/core"
import { ChevronLeft } from "lucide-react"
import type { ReactNode } from "react"
import { Link } from "react-router"
import mark from "./mark.svg"

interface Props {
  readonly title: string
  readonly description?: ReactNode
  readonly actions?: ReactNode
  readonly children?: ReactNode
}

export const BackLink = ({ to, label }: { to: string; label: string }) => (
  <Anchor component={Link} to={to} size="sm" c="dimmed" display="inline-flex" style={{ alignItems: "center", gap: 2 }}>
    <ChevronLeft />
    {label}
  </Anchor>
)

const Heading = ({ order, title, description, actions }: Props & { order: 1 | 2 }) => (
  <Group justify="space-between" align="flex-start" gap="sm">
    <Box flex="1 1 14rem" miw={0}>
      <Title order={order} style={{ overflowWrap: "anywhere" }}>
        {title}
      </Title>
      {description && (
        <Text component="div" c="dimmed" size="sm" mt={4} maw="42rem">
          {description}
        </Text>
      )}
    </Box>
    {actions && <Group gap="xs">{actions}</Group>}
  </Group>
)

/** A screen's heading and column. `narrow` suits forms. */
export const Page = (props: Props & { narrow?: boolean; back?: { to: string; label: string } }) => (
  <div className="page" data-narrow={props.narrow || undefined}>
    <title>{`${props.title} · Pawl`}</title>
    {props.back && <BackLink {...props.back} />}
    <Stack gap="xl">
      <Heading order={1} {...props} />
      {props.children}
    </Stack>
  </div>
)

/** A titled card within a page. */
export const Section = (props: Props) => (
  <Paper component="section" withBorder p="lg">
    <Stack gap="md">
      <Heading order={2} {...props} />
      {props.children}
    </Stack>
  </Paper>
)

/** A screen outside the navigation, for those who have not signed in. */
export const Door = ({ title, description, children }: Props) => (
  <main className="door">
    <title>{`${title} · Pawl`}</title>
    <Paper withBorder shadow="xs" p="xl" w="100%" maw={440}>
      <Stack gap="lg">
        <img src={mark} alt="" width={40} height={40} />
        <Heading order={1} title={title} description={description} />
        {children}
      </Stack>
    </Paper>
  </main>
)

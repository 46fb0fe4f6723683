/** What a screen shows in place of its data. */
import { Alert, Button, Paper, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core"
import { CircleAlert, type LucideIcon } from "lucide-react"
import type { ReactNode } from "react"
import { messageOf, pathOf, theirVersion } from "./failures.ts"
import { useIsShownApart } from "./Form.tsx"

export const Loading = () => (
  <Stack role="status" aria-busy aria-label="Loading" gap="md" py="md">
    {["45%", "80%", "65%"].map((width) => (
      <Skeleton key={width} height={14} width={width} />
    ))}
  </Stack>
)

interface FailureProps {
  readonly error: unknown
  readonly retry?: () => unknown
  /** Offered when someone else saved first. It saves again, as a change to their version. */
  readonly overwrite?: ((version: number) => unknown) | undefined
}

/** Nothing, if there is no error or it stands beside an input of the form. */
export const Failure = ({ error, retry, overwrite }: FailureProps) => {
  if (!useIsShownApart(error)) return null
  const theirs = theirVersion(error)
  return (
    <Alert color="red" icon={<CircleAlert />} data-input={pathOf(error)[0]}>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {messageOf(error)}
      </Text>
      {retry && (
        <Button size="xs" variant="default" mt="xs" onClick={() => void retry()}>
          Try again
        </Button>
      )}
      {overwrite && theirs !== undefined && (
        <Button size="xs" variant="default" mt="xs" onClick={() => void overwrite(theirs)}>
          Save mine over theirs
        </Button>
      )}
    </Alert>
  )
}

interface EmptyProps {
  readonly icon: LucideIcon
  readonly title: string
  readonly description?: ReactNode
  /** What to do about it. */
  readonly children?: ReactNode
}

export const Empty = ({ icon: Icon, title, description, children }: EmptyProps) => (
  <Paper bg="var(--pawl-canvas)" px="lg" py={56}>
    <Stack align="center" gap="xs" ta="center">
      <ThemeIcon variant="light" size={44} radius="xl">
        <Icon style={{ width: 20, height: 20 }} />
      </ThemeIcon>
      <Text ff="heading" fz={22} fw={500} lh={1.25}>
        {title}
      </Text>
      {description && (
        <Text c="dimmed" size="sm" maw="26rem" mb="xs">
          {description}
        </Text>
      )}
      {children}
    </Stack>
  </Paper>
)

interface Query<A> {
  readonly data: A | undefined
  readonly error: unknown
  readonly refetch: () => unknown
}

/** Its children get the query's data. Data that has arrived stays in view when a later refresh fails. */
export const Loaded = <A,>({ query, children }: { query: Query<A>; children: (data: A) => ReactNode }) => {
  if (query.data !== undefined) return children(query.data)
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />
}

interface Pages {
  readonly hasNextPage: boolean
  readonly isFetchingNextPage: boolean
  readonly fetchNextPage: () => unknown
}

export const More = ({ query }: { query: Pages }) =>
  query.hasNextPage && (
    <Button
      variant="default"
      style={{ alignSelf: "center" }}
      loading={query.isFetchingNextPage}
      onClick={() => void query.fetchNextPage()}
    >
      Show more
    </Button>
  )

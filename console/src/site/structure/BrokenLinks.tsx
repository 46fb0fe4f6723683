import { Anchor, Badge, Button, Group, Loader, Stack, Table, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import { CircleCheck, RefreshCw, Signpost } from "lucide-react"
import { useEffect, useState } from "react"
import { Link } from "react-router"
import { deadEndWords } from "../../../../src/lib/site/LinkSummary.ts"
import type { BrokenLink } from "../../../../src/services/site/api/NavigationApi.ts"
import { openDialog } from "../../shell/Dialog.tsx"
import { Page } from "../../shell/Page.tsx"
import { isTransient, send } from "../../shell/requests.ts"
import { Empty, Failure, More } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { IconButton } from "../RowButtons.tsx"
import { RedirectForm } from "./Redirects.tsx"

const rowsAtOnce = 200

interface Check {
  readonly links: ReadonlyArray<BrokenLink>
  readonly checked: number
  /** Undefined at the start, and null at the end. */
  readonly next?: string | null
  readonly error?: unknown
}

const notBegun: Check = { links: [], checked: 0 }

/** Reads on until it has more than `wanted` links. It is no query, since every change would then repeat all its requests. */
const useCheck = (wanted: number) => {
  const [check, setCheck] = useState(notBegun)
  const isRunning = check.next !== null && check.error === undefined && check.links.length <= wanted
  useEffect(() => {
    if (!isRunning) return undefined
    const stop = new AbortController()
    const request = site.navigation.brokenLinks({ query: check.next ? { after: check.next } : {} })
    send(Effect.retry(request, { times: 2, while: isTransient }), stop.signal).then(
      ({ links, checked, next }) =>
        setCheck({ links: [...check.links, ...links], checked: check.checked + checked, next }),
      (error: unknown) => stop.signal.aborted || setCheck({ ...check, error }),
    )
    return () => stop.abort()
  }, [check, isRunning])
  return {
    ...check,
    isRunning,
    restart: () => setCheck({ ...notBegun }),
    resume: () => setCheck({ ...check, error: undefined }),
  }
}

const placeOf = ({ type, id, title }: BrokenLink): readonly [to: string, label: string] =>
  (
    {
      document: [`/documents/${id}`, title || "Untitled"],
      menu: ["/menus", `The menu ${title}`],
      term: ["/terms", title],
      redirect: ["/redirects", `The redirect from ${title}`],
    } as const
  )[type]

const Row = ({ broken }: { broken: BrokenLink }) => {
  const { link, problem, part } = broken
  const [to, label] = placeOf(broken)
  const redirect = () => openDialog("New redirect", <RedirectForm from={link.replace(/[?#].*/, "")} query={{}} />)
  return (
    <Table.Tr style={{ overflowWrap: "anywhere" }}>
      <Table.Td w="55%">
        <Group gap="xs">
          {link}
          <Badge color="gray">{deadEndWords[problem]}</Badge>
        </Group>
      </Table.Td>
      <Table.Td w="45%">
        <Anchor component={Link} to={to} inherit>
          {label}
        </Anchor>
        {part && (
          <Text size="xs" c="dimmed">
            {part}
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        {problem === "not-found" && /^(?:https?:|\/(?!media\/media_))/.test(link) && (
          <IconButton label={`Redirect ${link}`} icon={Signpost} onClick={redirect} />
        )}
      </Table.Td>
    </Table.Tr>
  )
}

export default function BrokenLinks() {
  const [shown, setShown] = useState(rowsAtOnce)
  const { links, checked, next, error, isRunning, restart, resume } = useCheck(shown)
  return (
    <Page
      title="Broken links"
      description="Links to this site that lead nowhere, in published documents, menus, terms and redirects."
      actions={
        <Button variant="default" leftSection={<RefreshCw />} onClick={restart}>
          Check again
        </Button>
      }
    >
      <Stack>
        <Group gap="xs" role="status">
          {isRunning && <Loader size="xs" />}
          <Text size="sm" c="dimmed">
            {`${links.length.toLocaleString()} broken, of ${checked.toLocaleString()} checked${next === null ? "" : " so far"}`}
          </Text>
        </Group>
        <Failure error={error} retry={resume} />
        {links.length === 0 && next === null && <Empty icon={CircleCheck} title="No broken links" />}
        {links.length > 0 && (
          <Table horizontalSpacing="xs">
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Link</Table.Th>
                <Table.Th colSpan={2}>In</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {links.slice(0, shown).map((broken, index) => (
                <Row key={index} broken={broken} />
              ))}
            </Table.Tbody>
          </Table>
        )}
        <More
          query={{
            hasNextPage: links.length > shown,
            isFetchingNextPage: false,
            fetchNextPage: () => setShown(shown + rowsAtOnce),
          }}
        />
      </Stack>
    </Page>
  )
}

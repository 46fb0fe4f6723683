import { Badge, Button, Group, Stack, Table, Text, Title } from "@mantine/core"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import { type EntityType, entityTypes } from "../../../../../src/services/site/model/Entity.ts"
import type { Remarks, RewindReport } from "../../../../../src/services/site/rewind/RestoreVersion.ts"
import { openDialog } from "../../../shell/Dialog.tsx"
import { Notice, type Tone } from "../../../shell/Figures.tsx"
import { useRead } from "../../../shell/requests.ts"
import { Loaded } from "../../../shell/States.tsx"
import { inWords } from "../../../shell/words.ts"
import { site } from "../../api.ts"
import { Comparison } from "../../editor/History.tsx"

const colors = {
  changed: "blue",
  published: "green",
  recovered: "green",
  "brought-back": "green",
  unpublished: "yellow",
  trashed: "red",
  removed: "red",
}

const nounOf = (type: EntityType): string => entityTypes[type].noun

const andMore = ({ count, items }: { count: number; items: ReadonlyArray<unknown> }) =>
  count > items.length && (
    <Text size="sm" c="dimmed">
      And {(count - items.length).toLocaleString()} more.
    </Text>
  )

const RemarkList = ({ tone, title, remarks }: { tone: Tone; title: string; remarks: Remarks }) =>
  remarks.count > 0 && (
    <Notice tone={tone} title={`${title}: ${remarks.count.toLocaleString()}`}>
      {remarks.items.map(({ type, id, kind, label, message }) => (
        <div key={`${type} ${id} ${kind} ${message}`}>
          {inWords(nounOf(type))} “{label}”: {message}
        </div>
      ))}
      {andMore(remarks)}
    </Notice>
  )

/** The counts, and all that did not simply go back. */
export const Summary = ({ summary, converted, obstacles, conflicts, warnings }: RewindReport) => (
  <>
    <RemarkList tone="critical" title="In the way of this rewind" remarks={obstacles} />
    <Group gap="xs">
      {summary.map(({ type, outcome, count }) => (
        <Badge key={`${type} ${outcome}`} color={colors[outcome]} size="lg" fz="xs">
          {counted(count, nounOf(type))} {inWords(outcome).toLowerCase()}
        </Badge>
      ))}
      {converted > 0 && (
        <Badge color="gray" size="lg" fz="xs">
          {counted(converted, "document")} converted across a migration
        </Badge>
      )}
    </Group>
    <RemarkList tone="notice" title="Left as it is" remarks={conflicts} />
    <RemarkList tone="warning" title="Needs a look" remarks={warnings} />
  </>
)

/** From the document as it is now to the version that comes back. */
const WayBack = ({ id, version }: { id: string; version: number }) => (
  <Loaded query={useRead(["before a rewind", id], site.documents.get({ params: { id } }))}>
    {(present) => (
      <Stack>
        <Title order={3}>What visitors see</Title>
        <Comparison id={id} from={present.version} to={version} fromEdition="live" toEdition="live" />
        <Title order={3} mt="sm">
          The draft
        </Title>
        <Comparison id={id} from={present.version} to={version} />
      </Stack>
    )}
  </Loaded>
)

export const Changes = ({ changes }: RewindReport) => (
  <Stack gap="xs">
    <Table aria-label="Changes" verticalSpacing={8} horizontalSpacing="xs">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Name</Table.Th>
          <Table.Th visibleFrom="xs">Kind</Table.Th>
          <Table.Th>Will be</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {changes.items.map(({ type, id, label, was, outcome, version }) => (
          <Table.Tr key={`${type} ${id}`}>
            <Table.Td style={{ overflowWrap: "anywhere" }}>
              {label}
              {was && (
                <Text size="xs" c="dimmed">
                  Now “{was}”
                </Text>
              )}
            </Table.Td>
            <Table.Td visibleFrom="xs" c="dimmed">
              {inWords(nounOf(type))}
            </Table.Td>
            <Table.Td>
              <Group gap="xs" justify="space-between">
                <Badge color={colors[outcome]} miw="max-content">
                  {inWords(outcome)}
                </Badge>
                {type === "document" && version !== null && outcome !== "brought-back" && (
                  <Button
                    variant="subtle"
                    size="compact-xs"
                    aria-label={`Compare ${label}`}
                    onClick={() =>
                      openDialog(`What a rewind does to “${label}”`, <WayBack id={id} version={version} />, "xl")
                    }
                  >
                    Compare
                  </Button>
                )}
              </Group>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
    {andMore(changes)}
  </Stack>
)

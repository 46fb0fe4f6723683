import { Anchor, Badge, Pagination, Stack, Table, Text, Title } from "@mantine/core"
import * as Effect from "effect/Effect"
import { useState } from "react"
import {
  byKindOfReason,
  type ImportedDocument,
  type ImportReport,
  type Skip,
} from "../../../../../src/services/site/sources/Imports.ts"
import { Figure, Figures, Notice } from "../../../shell/Figures.tsx"
import { useRead } from "../../../shell/requests.ts"
import { Loaded } from "../../../shell/States.tsx"
import { counted } from "../../../../../src/services/platform/Counted.ts"
import { inWords } from "../../../shell/words.ts"
import { site } from "../../api.ts"
import { UndoButton } from "../timeTravel/TimeTravel.tsx"

const pageSize = 15
const colors = { created: "green", updated: "blue", unchanged: "gray", kept: "yellow" }

const SkipLine = ({ source, reason }: Skip) => (
  <Text size="sm" style={{ overflowWrap: "anywhere" }}>
    {source}:{" "}
    <Text span inherit c="dimmed">
      {reason}
    </Text>
  </Text>
)

/** The rest of a kind may be thousands, so they are drawn when asked for. */
const Kind = ({ skips: [first, ...rest] }: { skips: ReadonlyArray<Skip> }) => {
  const [isOpen, setOpen] = useState(false)
  return (
    <div>
      <SkipLine {...first!} />
      {rest.length > 0 && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{rest.length.toLocaleString()} more like this</summary>
          {isOpen && rest.map((skip, index) => <SkipLine key={index} {...skip} />)}
        </details>
      )}
    </div>
  )
}

const Documents = ({ documents }: { documents: ReadonlyArray<ImportedDocument> }) => {
  const [page, setPage] = useState(1)
  return (
    <>
      <Table aria-label="Imported documents" verticalSpacing={8} horizontalSpacing="xs">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Document</Table.Th>
            <Table.Th visibleFrom="sm">Address</Table.Th>
            <Table.Th visibleFrom="xs">Status</Table.Th>
            <Table.Th>Outcome</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody style={{ overflowWrap: "anywhere" }}>
          {documents.slice((page - 1) * pageSize, page * pageSize).map(({ id, title, url, status, outcome }) => (
            <Table.Tr key={id}>
              <Table.Td>{title || "Untitled"}</Table.Td>
              <Table.Td visibleFrom="sm" c="dimmed">
                {status === "published" ? (
                  <Anchor href={url} target="_blank" inherit>
                    {url}
                  </Anchor>
                ) : (
                  url
                )}
              </Table.Td>
              <Table.Td visibleFrom="xs" style={{ whiteSpace: "nowrap" }}>
                {inWords(status)}
              </Table.Td>
              <Table.Td>
                <Badge color={colors[outcome]} miw="max-content">
                  {outcome === "kept" ? "Kept as edited here" : inWords(outcome)}
                </Badge>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Pagination
        size="sm"
        total={Math.ceil(documents.length / pageSize)}
        value={page}
        onChange={setPage}
        withControls={false}
        hideWithOnePage
      />
    </>
  )
}

export const Report = ({ runId, result }: { runId: string; result: ImportReport }) => {
  const numbers = Array.from({ length: result.reportPages }, (_, page) => page)
  const query = useRead(
    ["import report", runId],
    Effect.forEach(numbers, (page) => site.imports.report({ params: { runId, page } }), { concurrency: 4 }),
    { staleTime: "static" },
  )
  return (
    <>
      <Figures>
        <Figure label="Published">{result.published.toLocaleString()}</Figure>
        <Figure label="Scheduled">{result.scheduled.toLocaleString()}</Figure>
        <Figure label="Drafts">{result.drafts.toLocaleString()}</Figure>
        <Figure label="Files copied">{result.media.toLocaleString()}</Figure>
      </Figures>
      <Loaded query={query}>
        {(pages) => {
          const [documents, skipped] = [pages.flatMap((page) => page.documents), pages.flatMap((page) => page.skipped)]
          const written = documents.filter(({ outcome }) => outcome === "created" || outcome === "updated").length
          return (
            <>
              <Notice
                tone="good"
                title={written > 0 ? `Imported ${counted(written, "document")}` : "No document was new or changed"}
                actions={written > 0 && <UndoButton runId={runId} label="Undo this import" />}
              />
              {skipped.length > 0 && (
                <Stack gap="xs">
                  <Title order={3}>Left out or changed</Title>
                  {byKindOfReason(skipped).map((skips, index) => (
                    <Kind key={index} skips={skips} />
                  ))}
                </Stack>
              )}
              {documents.length > 0 && <Documents documents={documents} />}
            </>
          )
        }}
      </Loaded>
    </>
  )
}

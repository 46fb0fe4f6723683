import { useState } from "react"
import { usePages } from "../../shell/requests.ts"
import { site, useCan, useCollections, useMayChange, useMe, useNames } from "../api.ts"
import { Time } from "../../shell/Time.tsx"
import { ReviewStatus } from "../../../../src/services/site/model/Document.ts"
import { ReviewForm } from "./ReviewForm.tsx"
import { Page } from "../../shell/Page.tsx"
import { Link, useSearchParams } from "react-router"
import { Empty, Loaded, More } from "../../shell/States.tsx"
import { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { Anchor, Button, Modal, Table, Tabs, Text } from "@mantine/core"
import { Inbox } from "lucide-react"

const tabs: Record<ReviewStatus, string> = {
  submitted: "Waiting",
  "changes-requested": "Sent back",
  approved: "Approved",
}

const Rows = ({
  documents,
  onOpen,
}: {
  documents: ReadonlyArray<DocumentSummary>
  onOpen: (document: DocumentSummary) => void
}) => {
  const [nameOf, mayChange] = [useNames(), useMayChange()]
  const collections = useCollections().data ?? []
  return (
    <Table highlightOnHover highlightOnHoverColor="var(--pawl-canvas)" horizontalSpacing="xs">
      <Table.Tbody>
        {documents.map((document) => (
          <Table.Tr key={document.id}>
            <Table.Td w="100%" maw={0}>
              <Anchor
                component={Link}
                to={`/content/${document.collection}/${document.id}`}
                c="inherit"
                ff="heading"
                fz={18}
                fw={500}
                lineClamp={2}
              >
                {document.title || "Untitled"}
              </Anchor>
              <Text size="xs" c="dimmed">
                {collections.find(({ id }) => id === document.collection)?.label} · {nameOf(document.owner)} ·{" "}
                <Time at={document.updatedAt} />
              </Text>
            </Table.Td>
            <Table.Td>
              {mayChange(document) && (
                <Button
                  size="xs"
                  variant="default"
                  aria-label={`Review ${document.title || "Untitled"}`}
                  onClick={() => onOpen(document)}
                >
                  Review
                </Button>
              )}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  )
}

/** An editor sees everyone's drafts here, and a writer their own. */
export default function Queue() {
  const [address, setAddress] = useSearchParams()
  const review = ReviewStatus.literals.find((status) => status === address.get("status")) ?? "submitted"
  const [{ id: me }, mayReview] = [useMe(), useCan()("review")]
  const filter = { review, ...(!mayReview && { owner: me }) }
  const query = usePages(
    ["queue", filter],
    (page) => site.documents.list({ query: { ...filter, ...page } }),
    ({ documents }) => documents,
  )
  const [shown, setShown] = useState<DocumentSummary>()
  const close = () => setShown(undefined)
  return (
    <Page
      title="Review"
      description={
        mayReview
          ? "An approval is of one version: a later edit puts the draft back here."
          : "The drafts that you have submitted."
      }
    >
      <Tabs value={review} onChange={(status) => setAddress({ status: status ?? "" }, { replace: true })}>
        <Tabs.List>
          {Object.entries(tabs).map(([value, name]) => (
            <Tabs.Tab key={value} value={value}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={review} pt="md">
          <Loaded query={query}>
            {(documents) =>
              documents.length === 0 ? (
                <Empty icon={Inbox} title="Nothing here" />
              ) : (
                <Rows documents={documents} onOpen={setShown} />
              )
            }
          </Loaded>
        </Tabs.Panel>
      </Tabs>
      <More query={query} />
      <Modal opened={shown !== undefined} onClose={close} title={shown?.title || "Untitled"} size="xl">
        {shown && <ReviewForm document={shown} onDone={close} />}
      </Modal>
    </Page>
  )
}

import { useWaitingReleases } from "../releases/choice.tsx"
import { ReviewStatus } from "../../../../src/services/site/model/Document.ts"
import { ReleaseShelf } from "../releases/Releases.tsx"
import { Button, Group, Stack, Title } from "@mantine/core"
import { Feather, Plus } from "lucide-react"
import { Link } from "react-router"
import type { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { Page } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Empty, Loaded } from "../../shell/States.tsx"
import { site, useCan, useMe, useSettings } from "../api.ts"
import { LiveRun } from "../LiveRun.tsx"
import { DocumentRows } from "./DocumentRows.tsx"

const Shelf = ({ title, documents = [] }: { title: string; documents: ReadonlyArray<DocumentSummary> | undefined }) =>
  documents.length > 0 && (
    <Stack component="section" gap={4}>
      <Title order={2} pb={6} style={{ borderBottom: "1px solid var(--pawl-line)" }}>
        {title}
      </Title>
      <DocumentRows documents={documents} />
    </Stack>
  )

const FirstSteps = ({ compose }: { compose: string }) => {
  const seed = useAction(() => site.exampleSite.seed())
  const maySeed = useCan()("configure")
  return (
    <Empty
      icon={Feather}
      title="A blank page"
      description={maySeed && "Start writing, or add an example site to look around in first."}
    >
      {seed.data ? (
        <LiveRun id={seed.data.runId} />
      ) : (
        <Group gap="xs" justify="center">
          <Button component={Link} to={compose}>
            Write the first post
          </Button>
          {maySeed && (
            <Button variant="default" loading={seed.isPending} onClick={() => seed.mutate()}>
              Add the example site
            </Button>
          )}
        </Group>
      )}
    </Empty>
  )
}

const useDocuments = (query: {
  status?: "draft" | "scheduled"
  review?: ReviewStatus
  owner?: string
  limit: number
}) => useRead(["shelf", query], site.documents.list({ query }))

export default function Overview() {
  const me = useMe()
  const compose = `/content/${useSettings().data?.homeCollection ?? "posts"}/new`
  const recent = useDocuments({ limit: 8 })
  const drafts = useDocuments({ status: "draft", owner: me.id, limit: 5 }).data?.documents
  const mayReview = useCan()("review")
  const toReview = useDocuments({
    ...(mayReview ? { review: "submitted" } : { review: "changes-requested", owner: me.id }),
    limit: 5,
  }).data?.documents
  const scheduled = useDocuments({ status: "scheduled", limit: 200 }).data?.documents
  const next = scheduled?.toSorted((a, b) => (a.scheduledAt ?? 0) - (b.scheduledAt ?? 0)).slice(0, 5)
  return (
    <Page
      title={`Hello, ${me.name}`}
      description={new Date().toLocaleDateString(undefined, { dateStyle: "full" })}
      actions={
        <Button component={Link} to={compose} leftSection={<Plus />}>
          Write
        </Button>
      }
    >
      <ReleaseShelf
        title="Releases"
        releases={useWaitingReleases()
          .data?.filter(({ size }) => size > 0)
          .slice(0, 5)}
      />
      <Shelf title={mayReview ? "Waiting for review" : "Sent back to you"} documents={toReview} />
      <Shelf title="Your drafts" documents={drafts} />
      <Shelf title="Coming up" documents={next} />
      <Loaded query={recent}>
        {({ documents }) =>
          documents.length === 0 ? (
            <FirstSteps compose={compose} />
          ) : (
            <Shelf title="Lately changed" documents={documents} />
          )
        }
      </Loaded>
    </Page>
  )
}

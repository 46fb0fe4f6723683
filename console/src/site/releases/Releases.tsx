import { useValues } from "../../shell/Form.tsx"
import { useAction, usePages } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { ReleaseSummary } from "../../../../src/services/site/api/ReleasesApi.ts"
import { ReleaseBadge, ReleaseFacts } from "./ReleaseBadge.tsx"
import { Page } from "../../shell/Page.tsx"
import { Link, useNavigate } from "react-router"
import { Empty, Loaded, More } from "../../shell/States.tsx"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { Anchor, Button, Stack, Table, Text, TextInput, Title } from "@mantine/core"
import { Layers, Plus } from "lucide-react"

const NewRelease = ({ onMade }: { onMade: (id: string) => unknown }) => {
  const { values, text } = useValues({ name: "" })
  const create = useAction(() => site.releases.create({ payload: values }), {
    inline: true,
    onSuccess: ({ id }) => (closeDialog(), onMade(id)),
  })
  return (
    <DialogForm label="Make the release" action={create}>
      <TextInput label="Name" placeholder="Spring launch" required data-autofocus {...text("name", create.error)} />
    </DialogForm>
  )
}

export const ReleaseShelf = ({
  title,
  releases = [],
}: {
  title: string
  releases: ReadonlyArray<ReleaseSummary> | undefined
}) =>
  releases.length > 0 && (
    <Stack component="section" gap={4}>
      <Title order={2} pb={6} style={{ borderBottom: "1px solid var(--pawl-line)" }}>
        {title}
      </Title>
      <Table highlightOnHover highlightOnHoverColor="var(--pawl-canvas)" horizontalSpacing="xs">
        <Table.Tbody>
          {releases.map((release) => (
            <Table.Tr key={release.id}>
              <Table.Td w="100%" maw={0}>
                <Anchor
                  component={Link}
                  to={`/releases/${release.id}`}
                  c="inherit"
                  ff="heading"
                  fz={18}
                  fw={500}
                  lineClamp={2}
                >
                  {release.name}
                </Anchor>
                <Text size="xs" c="dimmed">
                  <ReleaseFacts release={release} />
                </Text>
              </Table.Td>
              <Table.Td>
                <ReleaseBadge release={release} />
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Stack>
  )

const useReleases = (published: boolean) =>
  usePages(
    ["releases", published],
    (page) => site.releases.list({ query: { published, ...page } }),
    ({ releases }) => releases,
  )

export default function Releases() {
  const navigate = useNavigate()
  const [waiting, live] = [useReleases(false), useReleases(true)]
  const make = () => openDialog("New release", <NewRelease onMade={(id) => navigate(`/releases/${id}`)} />)
  return (
    <Page
      title="Releases"
      description="A release makes documents, menus, redirects and settings go live together, now or at a time."
      actions={
        <Button leftSection={<Plus />} onClick={make}>
          New release
        </Button>
      }
    >
      <Loaded query={waiting}>
        {(releases) =>
          releases.length === 0 ? (
            <Empty
              icon={Layers}
              title="No release is waiting"
              description="Make one here, or from a document or a list."
            />
          ) : (
            <ReleaseShelf title="Waiting" releases={releases} />
          )
        }
      </Loaded>
      <More query={waiting} />
      <ReleaseShelf title="Gone live" releases={live.data} />
      <More query={live} />
    </Page>
  )
}

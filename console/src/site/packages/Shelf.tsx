/** What the screens for themes and for plugins have in common. */
import { Badge, Button, Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core"
import { Plus } from "lucide-react"
import type { ReactNode } from "react"
import type { PackageDetail } from "../../../../src/services/site/api/PackagesApi.ts"
import type { Manifest } from "../../../../src/services/site/packages/Manifest.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Page } from "../../shell/Page.tsx"
import { useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { BlocksNotice } from "./BlocksNotice.tsx"
import { openInstall } from "./Install.tsx"
import { Keys } from "./Keys.tsx"

interface CardProps {
  readonly manifest: Manifest
  readonly signer?: PackageDetail["signer"]
  readonly picture?: ReactNode
  readonly badge?: ReactNode
  readonly actions: ReactNode
  readonly children?: ReactNode
}

export const Card = ({ manifest, signer, picture, badge, actions, children }: CardProps) => (
  <Paper component="article" aria-label={manifest.name} withBorder p="lg">
    <Stack gap="sm" h="100%" style={{ overflowWrap: "anywhere" }}>
      {picture}
      <div>
        <Group justify="space-between" gap="xs">
          <Title order={2}>{manifest.name}</Title>
          {badge}
        </Group>
        <Text size="xs" c="dimmed">
          {manifest.version},{" "}
          {signer ? `signed by ${signer.name ?? "a key that is no longer trusted"}` : "comes with Pawl"}
        </Text>
      </div>
      <Text size="sm">{manifest.description}</Text>
      {children}
      {manifest.kind === "plugin" && <BlocksNotice manifest={manifest} />}
      <Group gap="xs" mt="auto" pt={4}>
        {actions}
      </Group>
    </Stack>
  </Paper>
)

export const Uninstall = ({ id, manifest, consequence }: PackageDetail & { consequence: string }) => (
  <Button
    variant="subtle"
    color="red"
    size="xs"
    ml="auto"
    onClick={() =>
      confirm({
        title: `Uninstall ${manifest.name}?`,
        consequence,
        label: "Uninstall",
        action: site.packages.uninstall({ params: { id } }),
        done: `${manifest.name} is uninstalled.`,
      })
    }
  >
    Uninstall
  </Button>
)

interface Props {
  readonly kind: Manifest["kind"]
  readonly title: string
  readonly description: string
  readonly children: (installed: PackageDetail, isFirst: boolean) => ReactNode
}

export const Shelf = ({ kind, title, description, children }: Props) => {
  const query = useRead(["packages"], site.packages.list())
  const install = (
    <Button leftSection={<Plus />} onClick={() => openInstall(`Install a ${kind}`)}>
      Install a {kind}
    </Button>
  )
  return (
    <Page title={title} description={description} actions={install}>
      <Loaded query={query}>
        {({ packages, shipped }) => (
          <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: "start" }}>
            {packages.map((each, index) => each.manifest.kind === kind && children(each, index === 0))}
            {shipped
              .filter((manifest) => manifest.kind === kind)
              .map((manifest) => {
                const isUpdate = packages.some(({ id }) => id === manifest.id)
                const action = (
                  <Button
                    variant="default"
                    size="xs"
                    onClick={() => openInstall(`Install ${manifest.name}`, { shipped: manifest.id })}
                  >
                    {isUpdate ? "Install this version" : "Install"}
                  </Button>
                )
                const badge = <Badge color="gray">{isUpdate ? "Another version" : "Not installed"}</Badge>
                return <Card key={`shipped ${manifest.id}`} manifest={manifest} badge={badge} actions={action} />
              })}
          </SimpleGrid>
        )}
      </Loaded>
      <Keys />
    </Page>
  )
}

import { useAction, useRead } from "../../shell/requests.ts"
import { site, useNames } from "../api.ts"
import { formatTime } from "../../shell/Time.tsx"
import { Copyable } from "../Copyable.tsx"
import { PreviewLinkButtons } from "../PreviewLinkButtons.tsx"
import { Button, Group } from "@mantine/core"
import { ArrowUpRight } from "lucide-react"
import { confirm } from "../../shell/confirm.tsx"
import { Section } from "../../shell/Page.tsx"

export const ReleaseLinks = ({ id }: { id: string }) => {
  const params = { id }
  const nameOf = useNames()
  const links = useRead(["release links", id], site.releases.previewLinks({ params })).data?.links ?? []
  const create = useAction(() => site.releases.createPreviewLink({ params, query: {} }))
  const revoke = () =>
    confirm({
      title: "Revoke all preview links?",
      consequence: "Every link to this release that was handed out stops working.",
      label: "Revoke links",
      action: site.releases.revokePreviewLinks({ params }),
      done: "The links no longer work.",
    })
  return (
    <Section
      title="Preview"
      description="Anyone with a link can browse the whole site as it will be, until the release goes live."
    >
      {links.map(({ id: key, url, madeBy, expiresAt }) => (
        <Copyable
          key={key}
          label={`Shared by ${nameOf(madeBy ?? "")} until ${formatTime(expiresAt)}`}
          value={location.origin + url}
        />
      ))}
      <Group gap="xs">
        {links[0] && (
          <Button component="a" href={links[0].url} target="_blank" size="xs" leftSection={<ArrowUpRight />}>
            Open the preview
          </Button>
        )}
        <PreviewLinkButtons create={create} onRevokeAll={links.length > 0 ? revoke : undefined} />
      </Group>
    </Section>
  )
}

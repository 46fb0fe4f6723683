import { ActionIcon, CopyButton, Group, Stack, Text } from "@mantine/core"
import { Check, Copy, Link2Off } from "lucide-react"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import type { PreviewLinkDetail } from "../../../../src/services/site/api/PublishingApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { formatTime } from "../../shell/Time.tsx"
import { site, useNames } from "../api.ts"
import { Copyable } from "../Copyable.tsx"
import { PreviewLinkButtons } from "../PreviewLinkButtons.tsx"
import type { Editing } from "./Draft.ts"

const Row = ({ id, link }: { id: string; link: PreviewLinkDetail }) => {
  const nameOf = useNames()
  const shows = `draft of ${formatTime(link.savedAt)}`
  const revoke = () =>
    confirm({
      title: "Revoke this preview link?",
      consequence: `Whoever has it no longer sees the ${shows}.`,
      label: "Revoke link",
      action: site.publishing.revokePreviewLink({ params: { id, link: link.id } }),
      done: "The link no longer works.",
    })
  return (
    <Group gap={4} wrap="nowrap" role="listitem">
      <Stack gap={0} flex={1} miw={0}>
        <Text size="sm">The {shows}</Text>
        <Text size="xs" c="dimmed">
          {link.madeBy === null ? "Shared" : `Shared by ${nameOf(link.madeBy)}`} until {formatTime(link.expiresAt)}
        </Text>
      </Stack>
      <CopyButton value={location.origin + link.url}>
        {({ copied, copy }) => (
          <ActionIcon aria-label={copied ? "Copied" : `Copy the link to the ${shows}`} onClick={copy}>
            {copied ? <Check /> : <Copy />}
          </ActionIcon>
        )}
      </CopyButton>
      <ActionIcon aria-label={`Revoke the link to the ${shows}`} onClick={revoke}>
        <Link2Off />
      </ActionIcon>
    </Group>
  )
}

export const PreviewLinks = ({ draft, document: { id } }: Pick<Editing, "draft"> & { document: DocumentDetail }) => {
  const params = { id }
  const listed = useRead(["preview-links", id], site.publishing.previewLinks({ params }))
  const links = listed.data?.links ?? []
  // The link shows what is saved, so what is on screen goes first.
  const create = useAction(() => draft.asShown(() => site.publishing.createPreviewLink({ params, query: {} })))
  const made = links.find((link) => link.id === create.data?.id)
  const revokeAll = () =>
    confirm({
      title: "Revoke all preview links?",
      consequence: "Every link to this draft that was handed out stops working.",
      label: "Revoke links",
      action: site.publishing.revokePreviewLinks({ params }),
      done: "The links no longer work.",
    })
  return (
    <>
      {made && (
        <Copyable
          label="Preview link"
          value={location.origin + made.url}
          description="Anyone who has it sees the draft as it was when you made the link."
        />
      )}
      <Failure error={listed.error} />
      {links.length > 0 && (
        <Stack gap="xs" role="list" aria-label="Links that work">
          {links.map((link) => (
            <Row key={link.id} id={id} link={link} />
          ))}
        </Stack>
      )}
      <Group gap="xs">
        <PreviewLinkButtons create={create} onRevokeAll={links.length > 0 ? revokeAll : undefined} />
      </Group>
    </>
  )
}

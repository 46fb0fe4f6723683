import { Anchor, Button, Checkbox, Drawer, Group, Input, Stack, Text, Textarea, TextInput } from "@mantine/core"
import { useState } from "react"
import { Link } from "react-router"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Form, useValues } from "../../shell/Form.tsx"
import { Page } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure, Loaded } from "../../shell/States.tsx"
import { formatDay } from "../../shell/Time.tsx"
import { formatBytes } from "../../shell/words.ts"
import { site, useMayChange, useNames, useSettings } from "../api.ts"
import { Copyable } from "../Copyable.tsx"
import { MediaGrid } from "./MediaGrid.tsx"
import { isPicture, Thumbnail } from "./Thumbnail.tsx"

const Uses = ({ id }: { id: string }) => (
  <Input.Wrapper label="Used by" labelElement="div">
    <Loaded query={useRead(["uses", id], site.media.uses({ params: { id } }))}>
      {({ uses, public: isPublic }) => (
        <Stack gap={4} align="start" c="dimmed">
          {uses.length === 0 && "No document."}
          {uses.map((use) => (
            <Anchor key={use.id} component={Link} to={`/documents/${use.id}`} size="sm">
              {use.title || "Untitled"}
            </Anchor>
          ))}
          <Text size="sm">
            {isPublic
              ? "Anyone who has its address can see it."
              : "Visitors cannot see it, since nothing live shows it."}
          </Text>
        </Stack>
      )}
    </Loaded>
  </Input.Wrapper>
)

const FileForm = ({ media, close }: { media: MediaDetail; close: () => void }) => {
  const params = { id: media.id }
  const nameOf = useNames()
  const days = useSettings().data?.mediaTrashDays ?? 0
  const mayChange = useMayChange()(media)
  const readOnly = !mayChange || media.deletedAt !== null
  const { values, text } = useValues({ name: media.name, alt: media.alt, version: media.version })
  const [shared, setShared] = useState(media.shared === true)
  // An untouched checkbox sends nothing, since false would also hide a file that no document has used.
  const payload = shared === (media.shared === true) ? values : { ...values, shared }
  const save = useAction(
    (theirs: number | void) => site.media.save({ params, payload: { ...payload, version: theirs ?? payload.version } }),
    {
      inline: true,
      done: "Saved.",
      onSuccess: close,
    },
  )
  const recover = useAction(() => site.media.recover({ params }), { done: "It is back.", onSuccess: close })
  const trash = () =>
    confirm({
      title: `Move ${media.name} to the trash?`,
      consequence: `Its address stops working. You can recover it for ${counted(days, "day")}.`,
      label: "Move to trash",
      action: site.media.trash({ params }),
      onSuccess: close,
    })
  const facts = [
    media.width && `${media.width} × ${media.height}`,
    formatBytes(media.size),
    formatDay(media.uploadedAt),
  ]
  return (
    <Form onSubmit={() => save.mutate()}>
      <Thumbnail media={media} whole />
      <Text size="xs" c="dimmed">
        {[...facts, nameOf(media.owner)].filter(Boolean).join(" · ")}
      </Text>
      <TextInput label="Name" required readOnly={readOnly} {...text("name", save.error)} />
      {isPicture(media) && (
        <Textarea
          label="Alt text"
          description="What it shows, for those who cannot see it."
          autosize
          minRows={2}
          readOnly={readOnly}
          {...text("alt", save.error)}
        />
      )}
      {media.deletedAt === null && <Copyable label="Address" value={location.origin + media.url} />}
      <Checkbox
        label="Shared"
        description="Visitors can see it even while no live page shows it: a logo, or a file linked from elsewhere."
        disabled={readOnly}
        checked={shared}
        onChange={({ target }) => setShared(target.checked)}
      />
      <Uses id={media.id} />
      <Failure error={save.error} overwrite={save.mutate} />
      {!readOnly && (
        <Group justify="space-between">
          <Button type="submit" loading={save.isPending}>
            Save
          </Button>
          <Button variant="subtle" color="red" onClick={trash}>
            Move to trash…
          </Button>
        </Group>
      )}
      {readOnly && mayChange && (
        <Button loading={recover.isPending} onClick={() => recover.mutate()}>
          Recover
        </Button>
      )}
    </Form>
  )
}

export default function Library() {
  const [open, setOpen] = useState<MediaDetail>()
  const close = () => setOpen(undefined)
  return (
    <Page title="Media" description="Photos are served in the size that each screen needs, and without their location.">
      <MediaGrid onPick={setOpen} />
      <Drawer opened={open !== undefined} onClose={close} title="File">
        {open && <FileForm media={open} close={close} />}
      </Drawer>
    </Page>
  )
}

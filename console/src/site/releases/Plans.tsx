/** In the editor: the releases that hold the document, and when it is to come down. */
import { useAction } from "../../shell/requests.ts"
import { site, useCan } from "../api.ts"
import { openDialog } from "../../shell/Dialog.tsx"
import { formatTime } from "../../shell/Time.tsx"
import { askToAddToRelease, useWaitingReleases } from "./choice.tsx"
import { TimeForm } from "./TimeForm.tsx"
import { Link } from "react-router"
import { IconButton } from "../RowButtons.tsx"
import * as Effect from "effect/Effect"
import type { Editing } from "../editor/Draft.ts"
import { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { Anchor, Button, Group, Text } from "@mantine/core"
import { CalendarOff, Layers, X } from "lucide-react"

type Props = Editing & { readonly document: DocumentDetail }

export const Plans = ({ draft, document, readOnly }: Props) => {
  const { takedownAt, liveUrl, scheduledAt } = document
  const params = { id: document.id }
  const mayPublish = useCan()("publish") && !readOnly
  const releases = useWaitingReleases().data?.filter(({ id }) => document.releases.includes(id)) ?? []
  const cancel = useAction(() => site.publishing.cancelTakedown({ params }), { done: "It will stay up." })
  const add = () =>
    askToAddToRelease({ documents: draft.asShown((shown) => Effect.succeed([shown])), anyIsLive: liveUrl !== null })
  const planTakedown = () =>
    openDialog(
      "Unpublish at a time",
      <TimeForm
        label="Unpublish at"
        initial={takedownAt}
        consequence="Whatever is live at that time leaves the site, and stays here as a draft."
        done="It will come down then."
        schedule={(at) => site.publishing.unpublish({ params, payload: { at } })}
      />,
    )
  return (
    <>
      {releases.map(({ id, name, scheduledAt: due }) => (
        <Text key={id} size="sm">
          It is in the release{" "}
          <Anchor component={Link} to={`/releases/${id}`} underline="always" inherit>
            {name}
          </Anchor>
          {due !== null && `, due ${formatTime(due)}`}. Later edits go with it only if you add it again.
        </Text>
      ))}
      {takedownAt !== null && (
        <Group gap={4} wrap="nowrap">
          <Text size="sm" flex={1}>
            It comes down on <b>{formatTime(takedownAt)}</b>.
          </Text>
          {mayPublish && <IconButton label="Let it stay up" icon={X} onClick={() => cancel.mutate()} />}
        </Group>
      )}
      {!readOnly && (
        <Group gap="xs">
          <Button size="xs" variant="default" leftSection={<Layers />} onClick={add}>
            Add to a release…
          </Button>
          {mayPublish && (liveUrl !== null || scheduledAt !== null || releases.length > 0) && (
            <Button size="xs" variant="default" leftSection={<CalendarOff />} onClick={planTakedown}>
              Set an end…
            </Button>
          )}
        </Group>
      )}
    </>
  )
}

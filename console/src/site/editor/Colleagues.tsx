/** Who else has the document open, and what they have changed on this screen. */
import { Avatar, Button, Group, Modal, Stack, Text, Tooltip, VisuallyHidden } from "@mantine/core"
import { useDisclosure } from "@mantine/hooks"
import { useEffect } from "react"
import { Time } from "../../shell/Time.tsx"
import { useActors, useMe, useNames } from "../api.ts"
import type { Arrival } from "./arrivals.ts"
import { besideFields } from "./besideFields.ts"
import type { Editing } from "./Draft.ts"
import type { Saved } from "./edits.ts"
import { usePresence } from "./usePresence.ts"
import { ChangeOf } from "./Values.tsx"

const listed = new Intl.ListFormat("en-GB")

const useWhoChanged = (): ((arrival: Arrival) => string) => {
  const [me, nameOf] = [useMe().id, useNames()]
  return ({ by, changes }) =>
    `${by === me ? "You" : nameOf(by)} changed ${listed.format(changes.map(({ label }) => `“${label}”`))}`
}

const Arrivals = ({ saved, arrivals }: { saved: Saved; arrivals: ReadonlyArray<Arrival> }) => {
  const whoChanged = useWhoChanged()
  return arrivals.toReversed().map((arrival) => (
    <Stack key={arrival.number} gap={6}>
      <Group justify="space-between" gap="xs">
        <Text size="sm" fw={550}>
          {whoChanged(arrival)}
        </Text>
        <Time at={arrival.at} />
      </Group>
      {arrival.changes.map((change) => (
        <ChangeOf key={change.key} saved={saved} change={change} />
      ))}
    </Stack>
  ))
}

/** Someone may have joined the site since the names were loaded. */
const useNamesOf = (actors: ReadonlyArray<string>): void => {
  const { data, refetch } = useActors()
  const unknown = actors.filter((actor) => data && !(actor in data.names)).join()
  useEffect(() => void (unknown && refetch()), [unknown, refetch])
}

export const Colleagues = besideFields(({ draft, state }: Editing) => {
  const { arrivals, overtaking, document } = state
  const others = usePresence(draft, document?.id)
  const [nameOf, whoChanged] = [useNames(), useWhoChanged()]
  const [opened, { open, close }] = useDisclosure()
  const latest = arrivals.at(-1)
  useNamesOf([...others, ...(latest ? [latest.by] : []), ...(document ? [document.updatedBy] : [])])
  return (
    <>
      <Avatar.Group role="status" aria-label="Also here" className="editor-colleagues">
        {others.map((actor) => (
          <Tooltip key={actor} label={`${nameOf(actor)} has this open`}>
            <Avatar size={28} name={nameOf(actor)} color="pine" variant="filled" aria-hidden />
          </Tooltip>
        ))}
        {others.length > 0 && (
          <VisuallyHidden>
            {listed.format(others.map((actor) => nameOf(actor)))} {others.length === 1 ? "has" : "have"} this open
          </VisuallyHidden>
        )}
      </Avatar.Group>
      <div aria-live="polite" className="editor-arrival">
        {latest && (
          <Button size="compact-xs" variant="light" maw="100%" onClick={open}>
            <Text span inherit truncate lh={1.4}>
              {whoChanged(latest)}
            </Text>
          </Button>
        )}
      </div>
      <Modal opened={opened} onClose={close} title="Changed while you had it open" size={720}>
        <Stack gap="lg">
          <Arrivals saved={state} arrivals={arrivals} />
        </Stack>
      </Modal>
      <Modal
        opened={overtaking.length > 0}
        onClose={draft.dismissOvertaking}
        title="Stopped: this has just changed"
        size={720}
        zIndex={250}
      >
        <Stack gap="lg">
          <Text size="sm">
            Nothing was done, because you had not seen this. It is in the editor now, so you can go on.
          </Text>
          <Arrivals saved={state} arrivals={overtaking} />
          <Button style={{ alignSelf: "end" }} onClick={draft.dismissOvertaking} data-autofocus>
            Back to the editor
          </Button>
        </Stack>
      </Modal>
    </>
  )
})

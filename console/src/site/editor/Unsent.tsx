/** Words that were left in this browser when their editor closed. Every screen says so, and sends them when it can. */
import { Alert, Anchor, Button, Code, Group, Stack, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { useEffect, useEffectEvent, useState } from "react"
import { Link, useLocation, useMatch, useParams } from "react-router"
import { confirm } from "../../shell/confirm.tsx"
import { isTransient, refresh, useRead } from "../../shell/requests.ts"
import { useMe } from "../api.ts"
import { discard, leftBy, type Note, type Place } from "./Recovery.ts"

const retryMs = 5000

const askToDiscard = (note: Note): void =>
  confirm({
    title: "Discard these changes?",
    consequence: note.edits.map(({ key, label, value }) => (
      <div key={key}>
        {label}
        <Code block translate="no" mah={240} tabIndex={0} style={{ whiteSpace: "pre-wrap" }}>
          {typeof value === "string" ? value : JSON.stringify(value)}
        </Code>
      </div>
    )),
    label: "Discard them",
    action: Effect.promise(() => discard(note)),
  })

export const Unsent = () => {
  const person = useMe().id
  const { collection, id } = useParams()
  const isEditing = useMatch("/content/:collection/:id") !== null
  const { data = [], dataUpdatedAt } = useRead(
    ["unsent", person],
    Effect.promise(() => leftBy(person)),
    { refetchInterval: retryMs, refetchOnReconnect: true },
  )
  // An editor takes up the notes on its own document.
  const isOpen = (place: Place) =>
    place.document ? place.document === id : id === "new" && place.collection === collection
  const notes = data.filter(({ place }) => !isOpen(place))
  // The creation keys of notes that wait for a person. They are tried again only on another screen.
  const { pathname } = useLocation()
  const [refused, setRefused] = useState({ pathname, keys: [] as ReadonlyArray<string> })
  const stuck = refused.pathname === pathname ? refused.keys : []

  const sendAll = useEffectEvent(() => {
    const due = notes.filter(({ creationKey }) => !stuck.includes(creationKey))
    if (due.length === 0 || !navigator.onLine) return
    void navigator.locks.request("pawl-unsent", { ifAvailable: true }, async (lock) => {
      if (lock === null) return
      const { sendLeft } = await import("./sendLeft.ts")
      const keys = [...stuck]
      for (const note of due) {
        const outcome = await sendLeft(person, note).catch((error) =>
          isTransient(error) || Predicate.isTagged(error, "Unauthorized") ? undefined : false,
        )
        if (outcome === false) keys.push(note.creationKey)
        setRefused({ pathname, keys: [...keys] })
        if (outcome !== undefined) void refresh()
      }
    })
  })
  useEffect(() => sendAll(), [dataUpdatedAt])

  if (notes.length === 0 || isEditing) return null
  return (
    <Alert color="yellow" radius={0} title="Some of your changes are only in this browser">
      <Stack gap={4}>
        {notes.map((note) => (
          <Group key={note.creationKey} gap="xs" justify="space-between">
            <Text size="sm" style={{ overflowWrap: "anywhere" }}>
              <Anchor
                component={Link}
                to={`/content/${note.place.collection}/${note.place.document ?? "new"}`}
                underline="always"
                c="inherit"
                inherit
              >
                {note.place.title || "Untitled"}
              </Anchor>
              {stuck.includes(note.creationKey)
                ? " could not be saved. Open it to see why."
                : " will be saved as soon as the site answers."}
            </Text>
            <Button size="compact-xs" variant="default" onClick={() => askToDiscard(note)}>
              Discard…
            </Button>
          </Group>
        ))}
      </Stack>
    </Alert>
  )
}

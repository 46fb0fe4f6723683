import { Button, Code, Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import { type ReactNode, useEffect, useMemo, useRef } from "react"
import { asText } from "../../../../src/lib/site/values/Hunks.ts"
import { changesBetween } from "../../../../src/lib/site/values/TextChanges.ts"
import { useMe, useNames } from "../api.ts"
import type { Editing } from "./Draft.ts"
import { type Edit, isInConflict, isOrphan, mergeOf } from "./edits.ts"
import { Value } from "./Values.tsx"

type Props = Editing & { readonly edit: Edit }

const Card = ({ title, advice, children }: { title: string; advice: string; children: ReactNode }) => {
  const card = useRef<HTMLDivElement>(null)
  useEffect(() => {
    card.current?.scrollIntoView({ block: "center" })
  }, [])
  return (
    <Paper ref={card} role="alert" p="md" bd="1px solid yellow.5">
      <Stack gap="sm">
        <Title order={2} size="h3">
          {title}
        </Title>
        <Text size="sm" c="dimmed">
          {advice}
        </Text>
        {children}
      </Stack>
    </Paper>
  )
}

/** `text`, with the words marked that `other` lacks. */
const Marked = ({ text, other }: { text: string; other: string }) => {
  const changes = changesBetween(text, other)
    .map(({ from, to }) => ({ from: to - text.slice(from, to).trimStart().length, to }))
    .filter(({ from, to }) => from < to)
  return (
    <span translate="no">
      {changes.flatMap(({ from, to }, index) => [
        text.slice(changes[index - 1]?.to ?? 0, from),
        <mark key={from}>{text.slice(from, to)}</mark>,
      ])}
      {text.slice(changes.at(-1)?.to ?? 0)}
    </span>
  )
}

const Conflict = ({ draft, state, edit }: Props) => {
  const nameOf = useNames()
  const [me, other] = [useMe().id, state.document?.updatedBy ?? ""]
  // A merge reads the whole text, so it waits for a pause in the typing.
  const [settled] = useDebouncedValue(edit, 300)
  const { collection, document } = state
  const { overlaps } = useMemo(() => mergeOf({ collection, document }, settled), [collection, document, settled])
  const side = (whose: string, value: unknown, against: unknown, isText: boolean) => (
    <div role="group" aria-label={whose} className="conflict-side">
      <Text size="xs" fw={600} c="dimmed" aria-hidden>
        {whose}
      </Text>
      {isText && typeof value === "string" && value !== "" ? (
        <Marked text={value} other={asText(against)} />
      ) : (
        <Value saved={state} at={edit.key} value={value} />
      )}
    </div>
  )
  const offersBoth = overlaps.every(({ hasRoomForBoth }) => hasRoomForBoth)
  return (
    <Card
      title={
        other === me
          ? `You also changed “${edit.label}” in another tab or browser`
          : `${nameOf(other)} also changed “${edit.label}”`
      }
      advice="Choose what stands here. All other changes on both sides are kept, and theirs stays in the history."
    >
      {overlaps.map(({ mine, theirs, hasRoomForBoth }, index) => (
        <SimpleGrid key={index} cols={{ base: 1, xs: 2 }} spacing="xs">
          {side("Theirs", theirs, mine, hasRoomForBoth)}
          {side("Mine", mine, theirs, hasRoomForBoth)}
        </SimpleGrid>
      ))}
      <Group gap="xs">
        {offersBoth && <Button onClick={() => draft.choose(edit, "both")}>Keep both</Button>}
        <Button variant="default" onClick={() => draft.choose(edit, "theirs")}>
          Keep theirs
        </Button>
        <Button variant="default" onClick={() => draft.choose(edit, "mine")}>
          Keep mine
        </Button>
      </Group>
    </Card>
  )
}

const Orphan = ({ draft, edit }: Props) => (
  <Card
    title={`“${edit.label}” was removed or changed type while you wrote`}
    advice="This is what you typed. Copy what you still want."
  >
    <Code block translate="no" style={{ whiteSpace: "pre-wrap" }}>
      {asText(edit.value ?? "")}
    </Code>
    <Button variant="default" style={{ alignSelf: "start" }} onClick={() => draft.choose(edit, "theirs")}>
      Discard it
    </Button>
  </Card>
)

/** Until the person chooses, their value stays in its control and in this browser, and all others go on saving. */
export const Conflicts = (editing: Editing) =>
  editing.state.edits
    .filter((edit) => isInConflict(editing.state, edit))
    .map((edit) => {
      const Kind = isOrphan(editing.state, edit) ? Orphan : Conflict
      return <Kind key={edit.key} {...editing} edit={edit} />
    })

import "./slots.css"
import { Group, Text } from "@mantine/core"
import { Check, Minus, Play, Slash, X } from "lucide-react"
import type { Outcome, Run } from "../../../../src/services/cron/Run.ts"
import { formatTime, Time } from "../../shell/Time.tsx"

type Slot = Pick<Run, "slot" | "outcome" | "cause">

export const outcomes = {
  ok: { label: "Succeeded", glyph: <Check /> },
  running: { label: "Running", glyph: <Play /> },
  failed: { label: "Failed", glyph: <X /> },
  // The style sheet draws its question mark.
  unknown: { label: "Unknown", glyph: null },
  missed: { label: "Missed", glyph: <Slash /> },
  skipped: { label: "Skipped", glyph: <Minus /> },
}

const toTheSecond = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" })

export const SlotTime = ({ at }: { at: number }) =>
  at % 60_000 === 0 ? <Time at={at} exact /> : <span>{toTheSecond.format(at)}</span>

const Mark = ({ outcome, title }: { outcome: Outcome; title?: string }) => (
  <span className="slot" data-outcome={outcome} title={title} aria-hidden>
    {outcomes[outcome].glyph}
  </span>
)

export const OutcomeLabel = ({ outcome, count }: { outcome: Outcome; count?: number }) => (
  <Group gap={6} wrap="nowrap" style={{ whiteSpace: "nowrap" }}>
    <Mark outcome={outcome} />
    {outcomes[outcome].label}
    {count !== undefined && (
      <Text span inherit c="dimmed">
        {count}
      </Text>
    )}
  </Group>
)

const tally = (slots: ReadonlyArray<Slot>) =>
  Array.from(
    Map.groupBy(slots, ({ outcome }) => outcome),
    ([outcome, { length }]) => ({ outcome, count: length }),
  )

/** `slots` come newest first, and are rendered with the newest on the right. */
export const Strip = ({ slots, length, wide }: { slots: ReadonlyArray<Slot>; length: number; wide?: boolean }) => {
  const counts = tally(slots).map(({ outcome, count }) => `${count} ${outcomes[outcome].label.toLowerCase()}`)
  return (
    <div className="slots" data-wide={wide} role="img" aria-label={`Recent slots: ${counts.join(", ") || "none"}`}>
      {Array.from({ length: length - slots.length }, (_, index) => (
        <span key={index} className="slot" data-outcome="none" />
      ))}
      {slots.toReversed().map(({ slot, outcome, cause }) => (
        <Mark
          key={slot}
          outcome={outcome}
          title={[formatTime(slot), outcomes[outcome].label, cause].filter(Boolean).join("\n")}
        />
      ))}
    </div>
  )
}

export const Legend = ({ slots }: { slots: ReadonlyArray<Slot> }) => (
  <Group gap="md" fz="xs">
    {tally(slots).map((each) => (
      <OutcomeLabel key={each.outcome} {...each} />
    ))}
  </Group>
)

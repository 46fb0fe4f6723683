import "./slots.css"
import { Group, Stack, Text } from "@mantine/core"
import type { CSSProperties } from "react"
import type { RunView } from "../../../../src/services/cron/api/Views.ts"
import { formatDuration, formatTime } from "../../shell/Time.tsx"
import { outcomes } from "./Slots.tsx"

interface Props {
  readonly title: string
  /** What is measured, said when nothing has been. */
  readonly meaning: string
  /** Newest first. */
  readonly runs: ReadonlyArray<RunView>
  readonly measure: "latenessMs" | "durationMs"
}

/** Tops of the scale that halve into round times. Beyond them it is a whole number of two hours. */
const roundTopsMs = [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 4, 10, 20, 40, 60, 120, 240, 600, 1200, 3600].map((s) => s * 1000)
const twoHoursMs = 7_200_000

const topFor = (ms: number): number => roundTopsMs.find((top) => top >= ms) ?? Math.ceil(ms / twoHoursMs) * twoHoursMs

/** A bar for each run, oldest on the left. Runs that did not succeed are striped. */
export const Chart = ({ title, meaning, runs, measure }: Props) => {
  // Vercel may call a little early, which is not late.
  const points = runs.flatMap((run) => (run[measure] === null ? [] : [{ ...run, ms: Math.max(0, run[measure]) }]))
  const sorted = points.map(({ ms }) => ms).sort((a, b) => a - b)
  const [median = 0, longest = 0] = [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)]
  const summary = `median ${formatDuration(median)}, longest ${formatDuration(longest)}`
  const top = topFor(longest)
  const ends = new Set([points.at(-1), points[0]].flatMap((point) => (point ? [formatTime(point.slot)] : [])))
  return (
    <Stack gap="md">
      <Group justify="space-between" align="baseline" gap={4}>
        <Text component="h3" size="sm" fw={600}>
          {title}
        </Text>
        <Text size="xs" c="dimmed">
          {points.length > 0 && summary}
        </Text>
      </Group>
      {points.length === 0 ? (
        <Text size="sm" c="dimmed">
          {meaning} No recent run has one.
        </Text>
      ) : (
        <div className="chart" role="img" aria-label={`${title}: ${summary}`}>
          <div className="chart-scale">
            <span>{formatDuration(top)}</span>
            <span>{formatDuration(top / 2)}</span>
            <span>0</span>
          </div>
          <div className="chart-bars">
            {points.toReversed().map(({ slot, ms, outcome }) => (
              <span
                key={slot}
                title={`${formatTime(slot)}\n${formatDuration(ms)}, ${outcomes[outcome].label.toLowerCase()}`}
                data-faulty={outcome === "failed" || outcome === "unknown" || undefined}
                style={{ "--share": `${(100 * ms) / top}%` } as CSSProperties}
              />
            ))}
          </div>
          <Group justify="space-between" style={{ gridColumn: 2 }}>
            {Array.from(ends, (time) => (
              <span key={time}>{time}</span>
            ))}
          </Group>
        </div>
      )}
    </Stack>
  )
}

import { useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { formatTime, localZone, useNow } from "../../shell/Time.tsx"
import { Page } from "../../shell/Page.tsx"
import { Loaded } from "../../shell/States.tsx"
import { Link, useSearchParams } from "react-router"
import { IconButton } from "../RowButtons.tsx"
import { CalendarEntry } from "../../../../src/services/site/publish/Calendar.ts"
import { Alert, Anchor, Button, Group, Stack, Text, Title } from "@mantine/core"
import { ChevronLeft, ChevronRight } from "lucide-react"
import type { CSSProperties } from "react"
import "./calendar.css"

const monthName = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric" })
const dayName = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric" })
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "short" })

/** The local midnights of whole weeks, from Monday, that cover a month, and then the next one. */
const daysAround = (year: number, month: number): ReadonlyArray<Date> => {
  const before = (new Date(year, month, 1).getDay() + 6) % 7
  const weeks = Math.ceil((before + new Date(year, month + 1, 0).getDate()) / 7)
  return Array.from({ length: weeks * 7 + 1 }, (_, index) => new Date(year, month, 1 - before + index))
}

const lookOf = ({ type, action, status }: CalendarEntry): readonly [label: string, color: string] => {
  if (status === "held") return ["Held", "yellow"]
  if (status === "done") return ["Released", "pine"]
  if (action === "unpublish") return ["Unpublish", "gray"]
  return type === "release" ? ["Release", "violet"] : ["Publish", "blue"]
}

const linkTo = ({ type, id }: CalendarEntry): string => `/${type}s/${id}`

const Entry = ({ entry }: { entry: CalendarEntry }) => {
  const [label, color] = lookOf(entry)
  return (
    <Link to={linkTo(entry)} style={{ "--pawl-entry-color": `var(--mantine-color-${color}-filled)` } as CSSProperties}>
      {timeOfDay.format(entry.at)} {label} <b>{entry.title || "Untitled"}</b>
    </Link>
  )
}

const Month = ({ first }: { first: Date }) => {
  const days = daysAround(first.getFullYear(), first.getMonth())
  const span = { from: days[0]!.getTime(), to: days.at(-1)!.getTime() }
  const today = new Date(useNow()).toDateString()
  return (
    <Loaded query={useRead(["calendar", span], site.publishing.calendar({ query: span }))}>
      {({ entries, more }) => {
        const byDay = Map.groupBy(entries, ({ at }) => new Date(at).toDateString())
        return (
          <>
            {more && <Alert color="yellow">Only the first {entries.length} of this month are shown.</Alert>}
            <ol className="calendar" aria-label={monthName.format(first)}>
              {days.slice(0, -1).map((day) => (
                <li
                  key={day.getTime()}
                  data-outside={day.getMonth() !== first.getMonth() || undefined}
                  aria-current={day.toDateString() === today ? "date" : undefined}
                >
                  <time>{dayName.format(day)}</time>
                  {byDay.get(day.toDateString())?.map((entry) => (
                    <Entry key={entry.id + entry.action} entry={entry} />
                  ))}
                </li>
              ))}
            </ol>
            {entries.length === 0 && (
              <Text size="sm" c="dimmed">
                Nothing is planned for this month.
              </Text>
            )}
          </>
        )
      }}
    </Loaded>
  )
}

/** They may lie in a month that nobody looks at any more. */
const Held = () => {
  const { schedules = [] } = useRead(["held"], site.publishing.schedules({ query: { held: true } })).data ?? {}
  if (schedules.length === 0) return null
  return (
    <Alert color="yellow" title="These wait for a person">
      {schedules.map(({ type, id, title, at }) => (
        <div key={id}>
          <Anchor component={Link} to={`/${type}s/${id}`} inherit c="inherit" underline="always">
            {title || "Untitled"}
          </Anchor>
          , due {formatTime(at)}
        </div>
      ))}
    </Alert>
  )
}

/** The month is in the address, as a number of months from this one, so that Back returns to it. */
export default function Calendar() {
  const [address, setAddress] = useSearchParams()
  const ahead = Math.max(-1200, Math.min(1200, Math.trunc(Number(address.get("ahead"))) || 0))
  const now = new Date(useNow())
  const first = new Date(now.getFullYear(), now.getMonth() + ahead, 1)
  const show = (months: number) => setAddress(months === 0 ? {} : { ahead: String(months) }, { replace: true })
  return (
    <Page
      title="Calendar"
      description={`All that is planned to go live or come down, in your time zone, ${localZone.replaceAll("_", " ")}.`}
    >
      <Held />
      <Stack gap="sm">
        <Group gap={4}>
          <Title order={2} flex={1} aria-live="polite">
            {monthName.format(first)}
          </Title>
          <IconButton label="The month before" icon={ChevronLeft} onClick={() => show(ahead - 1)} />
          <Button size="xs" variant="default" onClick={() => show(0)}>
            Today
          </Button>
          <IconButton label="The month after" icon={ChevronRight} onClick={() => show(ahead + 1)} />
        </Group>
        <Month first={first} />
      </Stack>
    </Page>
  )
}

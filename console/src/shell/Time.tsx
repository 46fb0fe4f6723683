/** Times are shown in the browser's own zone and language. */
import { useSyncExternalStore } from "react"

/** Epoch milliseconds, or ISO 8601. */
type Moment = number | string

export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone

const medium = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" })
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" })
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" })
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" })
const relative = new Intl.RelativeTimeFormat("en")

export const formatTime = (at: Moment): string => medium.format(new Date(at))
export const formatDay = (at: Moment): string => day.format(new Date(at))

/** The time of day here when it is `hoursAndMinutes` in UTC. */
export const formatDaily = (hoursAndMinutes: string): string =>
  clock.format(new Date(`${new Date().toISOString().slice(0, 10)}T${hoursAndMinutes}Z`))

/** The Workers write moments into their messages as ISO 8601, and times of day in UTC. */
export const withLocalTimes = (message: string): string =>
  message
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z/g, (time) =>
      Number.isNaN(Date.parse(time)) ? time : formatTime(time),
    )
    .replace(/\b((?:[01]\d|2[0-3]):[0-5]\d) UTC\b/g, (_, time: string) => formatDaily(time))

const units = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const

/** Beyond a week, the date says more. */
const formatRelative = (at: Moment, now: number): string => {
  const aheadMs = new Date(at).getTime() - now
  if (Math.abs(aheadMs) > 7 * 86_400_000) return formatDay(at)
  const [unit, ms] = units.find(([, ms]) => Math.abs(aheadMs) >= ms) ?? []
  if (unit === undefined) return aheadMs > tickMs ? "in under a minute" : "just now"
  return relative.format(Math.round(aheadMs / ms), unit)
}

export const formatDuration = (ms: number): string => {
  if (ms < 1000) return `${Math.round(ms)} ms`
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`
  const minutes = Math.floor(ms / 60_000)
  const [seconds, hours] = [Math.floor(ms / 1000) % 60, Math.floor(minutes / 60)]
  if (hours === 0) return seconds === 0 ? `${minutes} min` : `${minutes} min ${seconds} s`
  return minutes % 60 === 0 ? `${hours} h` : `${hours} h ${minutes % 60} min`
}

/** The value of a `datetime-local` input. */
export const toLocalInput = (at: Moment): string => {
  const date = new Date(at)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}

/**
 * Browsers take a year typed as 26 for 0026. Here it is 2026, and from 69 on it is of the 1900s, as in POSIX.
 * NaN if the time is unfinished, as one with a year of three digits is taken to be.
 */
export const fromLocalInput = (value: string): number => {
  const whole = value.replace(/^00(\d\d)/, (_, year: string) => `${Number(year) < 69 ? 20 : 19}${year}`)
  return whole.startsWith("0") ? Number.NaN : new Date(whole).getTime()
}

const tickMs = 10_000
const ticks = new EventTarget()
setInterval(() => ticks.dispatchEvent(new Event("tick")), tickMs)

const onTick = (listener: () => void) => {
  ticks.addEventListener("tick", listener)
  return () => ticks.removeEventListener("tick", listener)
}

/** The time, to within ten seconds. One timer serves every caller. */
export const useNow = (): number => useSyncExternalStore(onTick, () => Date.now() - (Date.now() % tickMs))

/** "5 minutes ago", or with `exact` the date and time. The full time is in its tooltip. */
export const Time = ({ at, exact }: { at: Moment; exact?: boolean }) => {
  const now = useNow()
  return (
    <time dateTime={new Date(at).toISOString()} title={full.format(new Date(at))} style={{ whiteSpace: "nowrap" }}>
      {exact ? formatTime(at) : formatRelative(at, now)}
    </time>
  )
}

import { dayMs } from "./Durations.ts"

/** The time that a Retry-After header names, a day ahead at most. It is a date or seconds, of which Discord has fractions. */
export const retryTimeOf = (header: string | null | undefined, now: number): number | undefined => {
  const text = header ?? ""
  const time = /^\d+(\.\d+)?$/.test(text) ? now + Math.ceil(Number(text) * 1000) : Date.parse(text)
  return Number.isNaN(time) ? undefined : Math.min(time, now + dayMs)
}

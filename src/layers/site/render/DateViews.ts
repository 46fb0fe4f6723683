import * as Result from "effect/Result"
import { Drop } from "liquidjs"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { Settings } from "../../../services/site/model/Settings.ts"

const formats = new Map<string, Intl.DateTimeFormat>()

const formatOf = (language: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat => {
  const key = `${language} ${Object.values(options).join()}`
  const format =
    formats.get(key) ??
    Result.getOrElse(
      Result.try(() => new Intl.DateTimeFormat([language, "en"], options)),
      () => new Intl.DateTimeFormat("en", options),
    )
  formats.set(key, format)
  return format
}

/** It prints, compares and sorts as its `iso`. */
export class DateView extends Drop {
  readonly iso: string
  readonly text: string
  constructor(iso: string, text: string) {
    super()
    this.iso = iso
    this.text = text
  }
  override valueOf(): string {
    return this.iso
  }
}

export const dateView = (millis: number, { language, timeZone }: Settings, timeStyle?: "short"): DateView =>
  new DateView(formatInstant(millis), formatOf(language, { dateStyle: "long", timeStyle, timeZone }).format(millis))

/** `month` is such as 2027-03. */
export const monthView = (month: string, { language }: Settings) => {
  const named = (options: Intl.DateTimeFormatOptions): string =>
    formatOf(language, { ...options, month: "long", timeZone: "UTC" }).format(Date.parse(`${month}-15`))
  return { name: named({ year: "numeric" }), month: named({}), year: month.slice(0, 4) }
}

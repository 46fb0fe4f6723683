import type { Stop } from "../../../services/cron/JobState.ts"

/** For a job that is stopped. A stop that 0.1.0 stored has no name. */
export const stopsInWords = (stops: ReadonlyArray<Stop> = []): string =>
  stops.map(({ by, note }) => `Stopped by ${by}${note ? `: ${note.replace(/\.$/, "")}` : ""}.`).join(" ") ||
  "Stopped by an operator."

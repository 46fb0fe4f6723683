import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { finding, type HealthCheck } from "../../../services/platform/Health.ts"
import { Backups } from "../../../services/site/backup/Backups.ts"
import { Restores } from "../../../services/site/backup/Restores.ts"

const staleCopyMs = 8 * 24 * hourMs

const ago = (elapsedMs: number): string => {
  const hours = Math.floor(elapsedMs / hourMs)
  return hours < 2
    ? "within the last two hours"
    : hours < 48
      ? `${hours} hours ago`
      : `${Math.floor(hours / 24)} days ago`
}

/** An overdue backup is reported by the check of the nightly loop, not here. */
export const backupCheck: HealthCheck<Backups> = {
  name: "backup",
  run: Effect.gen(function* () {
    const latest = yield* (yield* Backups).latest
    if (latest === undefined) return finding("ok", "None yet. The first is made at 03:00 UTC.")
    const made = `The last was made and verified ${ago((yield* Clock.currentTimeMillis) - latest.createdAt)}.`
    const [example] = latest.missingFiles
    if (example === undefined) return finding("ok", made)
    const detail = `${made} Some of the site's files were not in the bucket.`
    return finding("warning", detail, { _tag: "FilesMissing", example })
  }),
}

export const outsideCopyCheck: HealthCheck<Backups> = {
  name: "outside copy",
  run: Effect.gen(function* () {
    const madeAt = yield* (yield* Backups).lastCopyMadeAt
    const stale = (fact: string) =>
      finding("warning", `${fact} Keep one outside this account.`, { _tag: "NoOutsideCopy" })
    if (madeAt === undefined) return stale("No backup has been downloaded.")
    const ageMs = (yield* Clock.currentTimeMillis) - madeAt
    const detail = `The newest backup that was downloaded was made ${ago(ageMs)}.`
    return ageMs < staleCopyMs ? finding("ok", detail) : stale(detail)
  }),
}

export const restoreCheck: HealthCheck<Restores> = {
  name: "restore",
  run: Effect.gen(function* () {
    const { rebuilding, leftClosedBy } = yield* (yield* Restores).condition
    if (rebuilding !== undefined) {
      const detail = "The site is closed until its restore ends. If that has failed, retry it."
      return finding("failing", detail, { _tag: "RestoreUnfinished" })
    }
    return leftClosedBy === undefined
      ? finding("ok", "No restore is unfinished.")
      : finding("failing", "A failed run has left the site closed.", { _tag: "LeftClosed", runId: leftClosedBy })
  }),
}

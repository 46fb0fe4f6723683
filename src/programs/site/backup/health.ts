import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hourMs } from "../../../services/platform/Durations.ts"
import type { Finding, HealthCheck } from "../../../services/platform/Health.ts"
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

/** Whether a backup is overdue is the check of its loop. */
export const backupCheck: HealthCheck<Backups> = {
  name: "backup",
  run: Effect.gen(function* (): Effect.fn.Return<Finding, unknown, Backups> {
    const latest = yield* (yield* Backups).latest
    if (latest === undefined) return { status: "ok", detail: "None yet. The first is made at 03:00 UTC." }
    const made = `The last was made and verified ${ago((yield* Clock.currentTimeMillis) - latest.createdAt)}.`
    const [missing] = latest.missingFiles
    return missing === undefined
      ? { status: "ok", detail: made }
      : { status: "warning", detail: `${made} Some of the site's files were not in the bucket, such as ${missing}.` }
  }),
}

export const outsideCopyCheck: HealthCheck<Backups> = {
  name: "outside copy",
  run: Effect.gen(function* (): Effect.fn.Return<Finding, unknown, Backups> {
    const madeAt = yield* (yield* Backups).lastCopyMadeAt
    const advice = "Keep one outside this account: pawl site backup --out FILE"
    if (madeAt === undefined) return { status: "warning", detail: `No backup has been downloaded. ${advice}` }
    const ageMs = (yield* Clock.currentTimeMillis) - madeAt
    const detail = `The newest backup that was downloaded was made ${ago(ageMs)}.`
    return ageMs < staleCopyMs ? { status: "ok", detail } : { status: "warning", detail: `${detail} ${advice}` }
  }),
}

export const restoreCheck: HealthCheck<Restores> = {
  name: "restore",
  run: Effect.gen(function* (): Effect.fn.Return<Finding, unknown, Restores> {
    const { rebuilding, leftClosedBy } = yield* (yield* Restores).condition
    if (rebuilding !== undefined) {
      const detail = "The site is closed until its restore ends. If that has failed, retry it or run: pawl site clear"
      return { status: "failing", detail }
    }
    return leftClosedBy === undefined
      ? { status: "ok", detail: "No restore is unfinished." }
      : {
          status: "failing",
          detail: `A failed run has left the site closed. Run: pawl site runs ${leftClosedBy} --retry`,
        }
  }),
}

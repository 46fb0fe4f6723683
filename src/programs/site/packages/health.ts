import * as Effect from "effect/Effect"
import { type Finding, finding } from "../../../services/platform/Health.ts"
import type { PackageDetail } from "../../../services/site/api/PackagesApi.ts"
import { packageDetails } from "./present.ts"

function* findings({ id, manifest, active, paused, pausedBy, events }: PackageDetail): Generator<Finding> {
  if (!active || manifest.kind === "theme") return
  const { waiting, failed, lastError } = events
  if (failed > 0) {
    const detail = `${id} has failed on ${failed} of its events for good (${lastError ?? "It never answered"}).`
    yield finding("failing", detail, { _tag: "EventsFailed", plugin: id })
  } else if (paused !== null) {
    yield finding("warning", `${id} is paused. ${paused}`, ...(pausedBy ? [pausedBy] : []))
  } else if (lastError !== null) {
    yield finding("warning", `${id} is failing (${lastError}). Events to be tried again: ${waiting}.`)
  }
}

export const pluginsCheck = {
  name: "plugins",
  run: Effect.map(packageDetails, (packages): Finding => {
    const found = packages.flatMap((installed) => [...findings(installed)])
    if (found.length === 0) return finding("ok", "None is failing or paused.")
    const worst = found.some(({ status }) => status === "failing") ? "failing" : "warning"
    return finding(worst, found.map(({ detail }) => detail).join("\n"), ...found.flatMap(({ reasons = [] }) => reasons))
  }),
}

import * as Effect from "effect/Effect"
import type { Finding } from "../../../services/platform/Health.ts"
import type { PackageDetail } from "../../../services/site/api/PackagesApi.ts"
import { packageDetails } from "./present.ts"

function* findings({ id, manifest, active, paused, events }: PackageDetail): Generator<Finding> {
  if (!active || manifest.kind === "theme") return
  const { waiting, failed, lastError } = events
  if (failed > 0) {
    const cause = lastError ?? "It never answered"
    const remedy = `pawl site packages retry ${id}, or discard ${id}`
    yield {
      status: "failing",
      detail: `${id} has failed on ${failed} of its events for good (${cause}). Run: ${remedy}`,
    }
  } else if (paused !== null) {
    yield { status: "warning", detail: `${id} is paused. ${paused}` }
  } else if (lastError !== null) {
    yield { status: "warning", detail: `${id} is failing (${lastError}). Events to be tried again: ${waiting}.` }
  }
}

export const pluginsCheck = {
  name: "plugins",
  run: Effect.map(packageDetails, (packages): Finding => {
    const found = packages.flatMap((installed) => [...findings(installed)])
    if (found.length === 0) return { status: "ok", detail: "None is failing or paused." }
    return {
      status: found.some(({ status }) => status === "failing") ? "failing" : "warning",
      detail: found.map(({ detail }) => detail).join("\n"),
    }
  }),
}

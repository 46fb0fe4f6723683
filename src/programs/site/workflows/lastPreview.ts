/** A bulk change may do only what its dry run showed, even if the request does not name that dry run. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { dayMs } from "../../../lib/platform/Durations.ts"
import { Conflict, Unavailable } from "../../../services/platform/Refusals.ts"
import type { Definition } from "../../../services/platform/Workflow.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Timeline } from "../../../services/site/rewind/Timeline.ts"

interface Asked {
  readonly dryRun?: boolean
  readonly seen?: number
}

/** The last commit's number, and the epoch: a restore starts a new one, with other numbers. */
export const presentSite = Effect.gen(function* () {
  const { head, epoch } = yield* (yield* Timeline).present
  if (epoch === null) return yield* new Unavailable({ message: "This site is being restored. Try again afterwards." })
  return { head, epoch }
})

/**
 * Gives `seen`, the last commit that the caller knows of: the one that they name, else that of their own dry run of the
 * same change within a day, else the present one. `same` has the parameters that make it the same change.
 */
export const lastPreview = Effect.fnUntraced(function* (
  workflow: Pick<Definition, "name">,
  { dryRun = false, seen: named }: Asked,
  same: Readonly<Record<string, string | number | undefined>>,
  { head, epoch }: Effect.Success<typeof presentSite>,
) {
  const timeline = yield* Timeline
  const since = (yield* Clock.currentTimeMillis) - dayMs
  const match = named === undefined ? same : { ...same, seen: named }
  const last = dryRun ? undefined : yield* timeline.lastRun(workflow.name, (yield* CurrentActor).id, since, match)
  // If the last such run was the change itself, any earlier dry run no longer applies.
  const preview = last?.dryRun ? last : undefined
  if (preview?.epoch && preview.epoch !== epoch) {
    return yield* new Conflict({ message: "The site was replaced from a backup after the preview. Preview it again." })
  }
  return { seen: Math.min(named ?? preview?.seen ?? head, head), previewId: preview?.id }
})

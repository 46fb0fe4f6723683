/** What plugins hear of a release. The events are stored in the batch of its commit, so none is lost or sent early. */
import { newId } from "../../../services/site/model/Ids.ts"
import type { Outcome } from "./plan.ts"
import { EventType } from "../../../services/site/packages/Manifest.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import * as Effect from "effect/Effect"
import { Deliveries, type PluginEvent } from "../../../services/site/packages/Deliveries.ts"
import * as Clock from "effect/Clock"

export const releaseEvent = Effect.fnUntraced(function* (
  type: Extract<EventType, `release.${string}`>,
  id: string,
  release: Entity<"release">,
  more: { readonly scheduledAt?: string; readonly reason?: string } = {},
) {
  const data = { releaseId: release.id, name: release.state.name, ...more }
  return (yield* Deliveries).queue([{ id, type, data, at: yield* Clock.currentTimeMillis }])
})

/** The events that publishing or unpublishing each document by itself would raise. */
export const documentEvents = Effect.fnUntraced(function* (
  runId: string,
  releaseId: string,
  outcomes: ReadonlyArray<Outcome>,
) {
  const at = yield* Clock.currentTimeMillis
  const events = outcomes.flatMap(({ change: { id: documentId, state }, formerPath }): ReadonlyArray<PluginEvent> => {
    const url = state.live?.path ?? formerPath
    const type = state.live ? "published" : "unpublished"
    return url === undefined ? [] : [{ id: `${runId}-${documentId}`, type, data: { documentId, url, releaseId }, at }]
  })
  return (yield* Deliveries).queue(events)
})

export const heldEvent = (release: Entity<"release">, reason: string) =>
  Effect.flatMap(newId("event"), (id) => releaseEvent("release.held", id, release, { reason }))

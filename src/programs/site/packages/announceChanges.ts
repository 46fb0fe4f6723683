/** Raises `changed`. It follows the stamps, so no route that writes has to remember it. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Deliveries, pluginsTask } from "../../../services/site/packages/Deliveries.ts"
import type { InstalledPackage } from "../../../services/site/packages/Grants.ts"
import { ChangeFeed, cursorOf } from "../../../services/site/public/ChangeFeed.ts"
import { Stamps } from "../../../services/site/public/Stamps.ts"

export const announceChanges = Effect.fnUntraced(
  function* (installed: ReadonlyArray<InstalledPackage>) {
    const subscribers = installed.filter(({ state }) => state.enabled && state.manifest.events.includes("changed"))
    if (subscribers.length === 0) return
    const stamps = yield* Stamps
    const { positions, latest: present } = yield* stamps.changes(pluginsTask, { prefix: "", limit: 0 })
    const last = positions.get(pluginsTask) ?? { epoch: present.epoch, commit: 0 }
    // What changed before the first subscriber came is news to nobody.
    const since = { ...last, commit: Math.max(last.commit, Math.min(...subscribers.map(({ version }) => version))) }
    if (since.epoch === present.epoch && since.commit >= present.commit) return

    const { latest, actions, site } = yield* (yield* ChangeFeed).since(since)
    const at = yield* Clock.currentTimeMillis
    if (site || actions.length > 0) {
      const data = { since: cursorOf(since), actions, beyondDocuments: site }
      // Standard Webhooks signs the id and a full stop, so the id may hold none.
      yield* (yield* Deliveries).raise(`changed_${latest.epoch}_${latest.commit}`, "changed", data, at)
    }
    yield* stamps.advance(pluginsTask, { ...latest, at })
  },
  // The site is closed for a restore or a rewind, which is announced once it is whole.
  Effect.catchTag("Unavailable", () => Effect.void),
)

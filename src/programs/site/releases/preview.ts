/** Links with which anyone browses the whole site as a release will leave it. */
import { retryOnConflict } from "../commit.ts"
import { releasePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { releaseHead, requireChangeable } from "./open.ts"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { defaultPreviewHours } from "../../../services/site/api/PublishingApi.ts"
import { ReleaseLink } from "../../../services/site/api/ReleasesApi.ts"
import { type PreviewLink, PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import * as Effect from "effect/Effect"
import { actingOn, CurrentActor } from "../../../services/site/Access.ts"
import * as Clock from "effect/Clock"

const present = ({ id, token, madeBy, expiresAt }: Omit<PreviewLink, "version" | "savedAt">): ReleaseLink => ({
  id,
  url: `${releasePreviewPrefix}${token}/`,
  madeBy,
  expiresAt,
})

/** The links have their secrets in them, so all of this is for the release's owner, or an editor. */
const ownRelease = Effect.fnUntraced(function* (id: string) {
  const head = yield* releaseHead(id)
  yield* actingOn(head.release.state.owner)
  return head
})

export const createReleaseLink = Effect.fn("createReleaseLink")(function* (id: string, hours = defaultPreviewHours) {
  const head = yield* ownRelease(id)
  if (head.release.state.published) yield* requireChangeable(head)
  const expiresAt = (yield* Clock.currentTimeMillis) + hours * hourMs
  const link = yield* (yield* PreviewLinks).share(head.release, expiresAt)
  return present({ ...link, madeBy: (yield* CurrentActor).id, expiresAt })
}, retryOnConflict)

export const listReleaseLinks = Effect.fn("listReleaseLinks")(function* (id: string) {
  yield* ownRelease(id)
  return { links: (yield* (yield* PreviewLinks).list(id)).map(present) }
})

export const revokeReleaseLinks = Effect.fn("revokeReleaseLinks")(function* (id: string) {
  yield* ownRelease(id)
  yield* (yield* PreviewLinks).revoke(id)
})

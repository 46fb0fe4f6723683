/** The whole site as a release will leave it, for whoever has a link. */
import { browse } from "./browse.ts"
import { releasePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { Releases } from "../../../services/site/releases/Releases.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import * as Effect from "effect/Effect"

const releaseOfToken = (token: string) =>
  PreviewLinks.use((links) =>
    Effect.map(links.find(token), (subject) => (subject?.startsWith("release_") ? subject : undefined)),
  )

/** `link` is the prefix, a token, and then any address of the site. Undefined unless the token is good. */
export const releasePreview = Effect.fn("releasePreview")(function* (link: string) {
  const [, token = "", rest = ""] = /^(\w*)\/*(.*)/.exec(link.slice(releasePreviewPrefix.length)) ?? []
  const id = yield* releaseOfToken(token)
  if (id === undefined) return undefined
  return yield* browse({
    base: releasePreviewPrefix + token,
    link: `/${rest}`,
    token,
    perspective: { _tag: "Release", id },
  })
})

export const releaseLinkShows = Effect.fnUntraced(function* (token: string, media: string) {
  const id = yield* releaseOfToken(token)
  return id !== undefined && (yield* (yield* Releases).shows(id, media))
})

/** The release in which an agent's work gathers, and the tools that show and publish it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { invalid } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { ReleaseDetail } from "../../../services/site/api/ReleasesApi.ts"
import { requestOrigin } from "../public/origins.ts"
import type { Api } from "./client.ts"
import { described, tool } from "./tool.ts"

/** Once a person has published, scheduled, renamed or discarded it, the next change begins another. */
export const ownRelease = Effect.fnUntraced(function* (api: Api) {
  const { tokenName = "an agent" } = yield* CurrentActor
  return yield* api.releases.create({ payload: { name: `Changes by ${tokenName}`.slice(0, 200), reuse: true } })
})

const ReleaseId = described(Schema.String, "As create_document and patch_document give it")

export const getRelease = tool({
  name: "get_release",
  effect: "reads",
  needs: ["read"],
  description: "What a release holds, whether it is published, and the problems that would keep it from going live.",
  input: Schema.Struct({ release: ReleaseId }),
  output: ReleaseDetail,
  run: (api, { release: id }) => api.releases.get({ params: { id } }),
})

export const preview = tool({
  name: "preview",
  effect: "drafts",
  needs: ["write"],
  description:
    "A link, for anyone who has it, to the whole site as a release will leave it, or to one draft. Give one of the two.",
  input: Schema.Struct({ release: Schema.optionalKey(ReleaseId), document: Schema.optionalKey(Schema.String) }),
  output: Schema.Struct({ url: Schema.String }),
  run: Effect.fnUntraced(function* (api, { release, document }) {
    const id = release ?? document
    if (id === undefined || (release !== undefined && document !== undefined)) {
      return yield* invalid([], "Give exactly one of release and document.")
    }
    const request = { params: { id }, query: {} }
    const { url } = yield* release === undefined
      ? api.publishing.createPreviewLink(request)
      : api.releases.createPreviewLink(request)
    return { url: (yield* requestOrigin) + url }
  }),
})

export const publishRelease = tool({
  name: "publish_release",
  effect: "publishes",
  needs: ["publish"],
  description: "Makes all of a release live for visitors. Do so only when a person has asked you to publish.",
  input: Schema.Struct({
    release: ReleaseId,
    version: described(Schema.Int, "The release's version, as get_release gives it"),
  }),
  output: Schema.Struct({ runId: Schema.String }),
  run: (api, { release: id, version }) => api.releases.publish({ params: { id }, payload: { version } }),
})

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hourMs } from "../../../services/platform/Durations.ts"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { defaultPreviewHours, type Unsaved } from "../../../services/site/api/PublishingApi.ts"
import { makeContent } from "../../../services/site/model/Content.ts"
import { applyEdits } from "../../../services/site/model/FieldValues.ts"
import { previewPrefix } from "../../../services/site/public/Address.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import { existing } from "../commit.ts"
import { editedTerms } from "../documents/links.ts"
import { openDocument, openToChange } from "../documents/open.ts"
import { drawDraft } from "./preview.ts"

/** Whoever has the link sees the draft as it then is. */
export const createPreviewLink = Effect.fn("createPreviewLink")(function* (id: string, hours = defaultPreviewHours) {
  yield* openToChange(id)
  const expiresAt = (yield* Clock.currentTimeMillis) + hours * hourMs
  return { url: previewPrefix + (yield* (yield* PreviewLinks).create(id, expiresAt)), expiresAt }
})

export const revokePreviewLinks = Effect.fn("revokePreviewLinks")(function* (id: string) {
  yield* openToChange(id)
  yield* (yield* PreviewLinks).revoke(id)
})

export const previewUnsaved = Effect.fn("previewUnsaved")(
  function* ({ id, collection: name, ...edits }: Unsaved) {
    const open = id === undefined ? undefined : yield* openDocument(id)
    const collection = open?.collection ?? (name === undefined ? undefined : yield* existing("collection", name))
    if (collection === undefined) {
      return yield* new BadRequest({ field: "collection", message: 'Give the "id" of a document, or a "collection".' })
    }
    const values = yield* Effect.fromResult(
      applyEdits(collection.state, open?.content.values ?? {}, edits.fields ?? {}),
    )
    const content = yield* makeContent(id ?? "", collection, values)
    const { terms } = yield* editedTerms(open?.terms ?? [], edits)
    const saved = open?.document.state.draft ?? { path: "/", date: null, parent: null }
    const { date = saved.date, parent = saved.parent } = edits
    return {
      html: yield* drawDraft({ path: saved.path, date, parent, collection: collection.id, content, terms }, false),
    }
  },
  Effect.catchTag("RenderFailed", ({ message }) => new BadRequest({ message })),
)

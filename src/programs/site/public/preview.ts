/** Drafts in the real theme. Nothing here is stored or cached. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import type { OpenDocument } from "../../../services/site/Documents.ts"
import { Documents } from "../../../services/site/Documents.ts"
import type { Content } from "../../../services/site/model/Content.ts"
import type { Edition } from "../../../services/site/model/Document.ts"
import type { Linked } from "../../../services/site/public/Material.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { drawThemed } from "./pages.ts"
import { fallbackOrigin, htmlType, pageHeaders } from "./replies.ts"

export interface Draft extends Pick<Edition, "path" | "date" | "parent"> {
  readonly collection: string
  readonly content: Content
  readonly terms: OpenDocument["terms"]
}

/** `shared` adds the theme's notice that this is not the published page. */
export const drawDraft = Effect.fn("drawDraft")(function* ({ content, terms, ...draft }: Draft, shared: boolean) {
  const named = draft.parent === null ? content.uses : [...content.uses, draft.parent]
  const { shell, ...found } = yield* (yield* Published).surroundings(named)
  const linked: Linked = { ...found.linked, terms: new Map(terms.map(({ id, state }) => [id, state])) }
  const now = yield* Clock.currentTimeMillis
  const { documentId: id, title, excerpt, values } = content
  const entry = {
    ...draft,
    id,
    title,
    excerpt,
    values,
    date: draft.date ?? now,
    publishedAt: now,
    terms: [...linked.terms.keys()],
  }
  return yield* drawThemed(shell, { _tag: "Document", entry, linked, preview: shared }, yield* fallbackOrigin)
})

/** Undefined unless the link is good and its document is outside the trash. */
export const previewPage = Effect.fn("previewPage")(function* (token: string) {
  const id = yield* (yield* PreviewLinks).find(token)
  const open = id === undefined ? undefined : yield* (yield* Documents).open(id)
  if (open === undefined || open.document.state.trashed) return undefined
  const { draft, collection } = open.document.state
  return HttpServerResponse.text(
    yield* drawDraft({ ...draft, collection, content: open.content, terms: open.terms }, true),
    {
      contentType: htmlType,
      // The address is the secret.
      headers: { ...pageHeaders, "x-robots-tag": "noindex", "referrer-policy": "strict-origin" },
    },
  )
})

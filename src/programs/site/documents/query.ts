/** Queries by someone who is signed in. */
import * as Effect from "effect/Effect"
import { readQuery } from "../../../lib/site/query/Parameters.ts"
import { invalid } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import type { EditorQuery, Viewpoint } from "../../../services/site/api/QueryApi.ts"
import type { Status } from "../../../services/site/model/Document.ts"
import { Perspective } from "../../../services/site/public/Perspective.ts"
import type { Editor } from "../../../services/site/public/Published.ts"
import type { CountQuery } from "../../../services/site/public/Query.ts"
import { askOne, countDocuments, queryDocuments } from "../public/documents.ts"
import { fallbackOrigin } from "../public/origins.ts"
import { releaseHead } from "../releases/open.ts"

const perspectiveOf = Effect.fnUntraced(function* ({ perspective, release }: Viewpoint) {
  if (release === undefined) return { _tag: perspective === "live" ? "Live" : "Drafts" } satisfies Perspective
  if (perspective !== undefined) return yield* invalid(["release"], 'Give "perspective" or "release", not both.')
  return { _tag: "Release", id: (yield* releaseHead(release)).release.id } satisfies Perspective
})

const asEditor = Effect.fnUntraced(function* <A, E, R>(
  viewpoint: Viewpoint,
  read: (editor: Editor) => Effect.Effect<A, E, R>,
) {
  const { collections } = yield* CurrentActor
  return yield* Effect.provideService(read({ collections }), Perspective, yield* perspectiveOf(viewpoint))
})

export const queryAsEditor = (query: EditorQuery) =>
  asEditor(query, (editor) => Effect.flatMap(fallbackOrigin, (origin) => queryDocuments(query, origin, editor)))

export const countAsEditor = (query: CountQuery & Viewpoint) =>
  asEditor(query, (editor) => countDocuments(query, editor))

/** For the editors' list. Undefined if the parameters ask nothing that the list's own indexes cannot answer. */
export const draftsMatching = Effect.fnUntraced(function* (parameters: object, status: Status | undefined) {
  if (Object.keys(parameters).every((name) => name === "collection")) return undefined
  if (status === "trashed")
    return yield* invalid(["status"], "The trash can be listed only by collection, owner and search.")
  const query = yield* Effect.fromResult(readQuery(parameters))
  const { answer } = yield* asEditor({}, (editor) => askOne({ _tag: "Matches", query }, editor))
  return { ids: answer.matches ?? [], areSorted: query.sort !== undefined }
})

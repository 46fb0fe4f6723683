import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import type { CollectionDetail } from "../../../services/site/api/CollectionsApi.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { createCollection, deleteCollection, saveCollection } from "../collections.ts"
import { existing } from "../commit.ts"
import { allowedCollections } from "../people/tokenLimits.ts"
import { requestMove } from "../workflows/migrateField/request.ts"

const detailOf = ({ id, version, state }: Entity<"collection">): CollectionDetail => ({ id, version, ...state })

export const collections = HttpApiBuilder.group(SiteApi, "collections", (handlers) =>
  handlers.handleAll({
    list: Effect.fnUntraced(function* () {
      const [all, allowed] = [yield* (yield* Entities).list("collection"), yield* allowedCollections]
      return { collections: all.filter(({ id }) => allowed?.includes(id) ?? true).map(detailOf) }
    }),
    get: ({ params }) => existing("collection", params.id).pipe(Effect.map(detailOf)),
    create: ({ payload }) => createCollection(payload.id, payload).pipe(Effect.map(detailOf)),
    save: ({ params, payload }) =>
      Effect.map(saveCollection(params.id, payload), ({ runId, ...saved }) => ({
        ...detailOf(saved),
        ...(runId && { runId }),
      })),
    move: ({ params, payload }) => requestMove(params.id, payload),
    delete: ({ params }) => deleteCollection(params.id),
  }),
)

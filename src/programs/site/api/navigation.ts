import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import type { TermDetail } from "../../../services/site/api/NavigationApi.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Entity, EntityType } from "../../../services/site/model/Entity.ts"
import { redirectId } from "../../../services/site/model/Navigation.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { Terms } from "../../../services/site/Terms.ts"
import { deleteEntity, saveMenu } from "../navigation.ts"
import { describeRedirects, saveRedirect } from "../redirects.ts"
import { deleteTerm, saveTerm } from "../terms.ts"

const listPage = Effect.fnUntraced(function* <T extends EntityType>(
  type: T,
  {
    prefix,
    after,
    limit = defaultPageSize,
  }: { readonly prefix?: string; readonly after?: string; readonly limit?: number },
) {
  return pageOf(yield* (yield* Entities).list(type, { prefix, after, limit: limit + 1 }), limit, ({ id }) => id)
})

const termDetailOf = ({ id, version, state }: Entity<"term">): typeof TermDetail.Type => ({
  slug: id.slice(id.indexOf("/") + 1),
  url: `/${id}`,
  version,
  ...state,
})

export const navigation = HttpApiBuilder.group(SiteApi, "navigation", (handlers) =>
  handlers.handleAll({
    menus: Effect.fnUntraced(function* () {
      const menus = yield* (yield* Entities).list("menu")
      return { menus: menus.map(({ id, version, state }) => ({ id, version, ...state })) }
    }),
    saveMenu: ({ params, payload: { version, ...menu } }) => saveMenu(params.id, menu, version),
    deleteMenu: ({ params }) => deleteEntity("menu", params.id),
    redirects: Effect.fnUntraced(function* ({ query }) {
      const { rows, next } = yield* listPage("redirect", query)
      return { redirects: yield* describeRedirects(rows), next }
    }),
    saveRedirect: ({ payload }) => saveRedirect(payload.from, payload.to, payload.version),
    deleteRedirect: ({ query }) => deleteEntity("redirect", redirectId(query.from) ?? query.from),
    terms: Effect.fnUntraced(function* ({ params, query: { limit = defaultPageSize, ...filter } }) {
      const listed = yield* (yield* Terms).list(params.kind, { ...filter, limit: limit + 1 })
      const { rows, next } = pageOf(listed, limit, ({ id }) => id)
      return { terms: rows.map(termDetailOf), next }
    }),
    saveTerm: ({ params, payload: { version, ...edits } }) =>
      saveTerm(`${params.kind}/${params.slug}`, edits, version).pipe(Effect.map(termDetailOf)),
    deleteTerm: ({ params }) => deleteTerm(`${params.kind}/${params.slug}`),
  }),
)

/** The routes that a token which is limited to collections may call. Any other is closed to it. */
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { Forbidden } from "../../../services/platform/Refusals.ts"
import { requireCollectionAllowed, requireDocumentAllowed, requireFileAllowed } from "../people/tokenLimits.ts"

/** These belong to no collection. */
const siteWide = ["GET /blocks", "GET /me", "GET /names", "GET /settings", "GET /terms/:kind", "POST /media"]

/** Their handlers leave out, or refuse, what lies in other collections. */
const narrowed = [
  "GET /collections",
  "GET /documents",
  "POST /documents",
  "GET /history",
  "GET /media",
  "POST /preview",
  "POST /query",
  "POST /query/counts",
  "GET /runs/:id",
  "GET /schedules",
]

export const admitLimitedToken = Effect.fnUntraced(function* (method: string, fullPath: string) {
  const path = fullPath.slice("/api/admin".length)
  const { id = "" } = yield* HttpRouter.params
  if (path.startsWith("/documents/:id")) return yield* requireDocumentAllowed(id)
  if (path.startsWith("/media/:id")) return yield* requireFileAllowed(id, { toChange: method !== "GET" })
  if (path === "/collections/:id") return yield* requireCollectionAllowed(id)
  // Their handlers show it only the releases that it has made.
  if (path.startsWith("/releases")) return
  if ([...siteWide, ...narrowed].includes(`${method} ${path}`)) return
  return yield* new Forbidden({ message: "A token that is limited to collections may not do this." })
})

import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { NotFound } from "../../../services/platform/Refusals.ts"
import { ImportContent } from "../../../services/site/ImportContent.ts"
import { importSubject } from "../../../services/site/Imports.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { partSizesOf } from "../backup/uploads.ts"
import { startAsActor } from "../commit.ts"
import { exportPage } from "../exportSite.ts"
import { findPart } from "../workflows/importContent/source/parts.ts"
import { requestPublishHeld } from "../workflows/importContent/source/publishHeld.ts"

export const imports = HttpApiBuilder.group(SiteApi, "imports", (handlers) =>
  handlers.handleAll({
    start: Effect.fnUntraced(function* ({ payload: { name, ...payload } }) {
      yield* partSizesOf(payload)
      const params = { kind: "content", media: true, overwrite: false, ...payload } as const
      return yield* startAsActor(ImportContent, params, { subject: importSubject, label: name })
    }),
    report: Effect.fnUntraced(function* ({ params }) {
      const page = yield* findPart(params.runId, "report", params.page)
      return page ?? (yield* new NotFound({ message: "There is no such page. A report is kept for 7 days." }))
    }),
    publishHeld: ({ params }) => requestPublishHeld(params.runId, params.group),
    export: ({ query }) => exportPage(query.after),
  }),
)

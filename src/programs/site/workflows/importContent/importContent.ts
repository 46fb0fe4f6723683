import * as Effect from "effect/Effect"
import { ImportContent } from "../../../../services/site/ImportContent.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { clearSite } from "./archive/clearSite.ts"
import { reopenIfWhole } from "./archive/rebuild.ts"
import { restoreArchive } from "./archive/restoreArchive.ts"
import { importSource } from "./source/importSource.ts"
import { publishHeld } from "./source/publishHeld.ts"

export const importContent = implementWorkflow(
  ImportContent,
  Effect.fnUntraced(function* (params) {
    switch (params.kind) {
      case "archive":
        return yield* restoreArchive(params)
      case "content":
        return yield* importSource(params)
      case "held":
        return yield* publishHeld(params)
      case "clear":
        return yield* clearSite(params)
    }
  }),
  { onFailure: () => reopenIfWhole },
)

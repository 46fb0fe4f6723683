/** Backups of the ledger, a page at a time. `pawl cron backup` and `restore` drive these. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { BackupId, BackupRecord } from "../Backup.ts"
import { Needs, OperatorAuth } from "./Auth.ts"
import { Refusal } from "./Views.ts"

const { Array: List, Int, String: Text, Struct } = Schema

export const maxRecordsPerRequest = 1000

export const Restored = Struct({
  restored: Int.annotate({ description: "Jobs that were given the backup's state, or put again as it has them." }),
  kept: Int.annotate({ description: "Jobs of which the ledger knows more than the backup, and left as they are." }),
  refused: List(Refusal),
})
export type Restored = typeof Restored.Type

export class BackupApi extends HttpApiGroup.make("backup")
  .add(
    HttpApiEndpoint.post("page", "/backup", {
      payload: Struct({ after: Schema.optionalKey(Text) }),
      success: Struct({
        records: List(BackupRecord),
        next: List(Text).annotate({ description: "Ask again with each of these as `after`, in any order." }),
      }),
    })
      .annotate(Needs, { role: "admin" })
      .annotate(OpenApi.Summary, "A page of a backup. The first has its header."),
    HttpApiEndpoint.put("restore", "/restore", {
      payload: Struct({
        backup: BackupId,
        records: List(BackupRecord).check(Schema.isMaxLength(maxRecordsPerRequest)),
      }),
      success: Restored,
    })
      .annotate(Needs, { role: "admin" })
      .annotate(OpenApi.Summary, "Restore the next records of a backup. Safe to repeat."),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

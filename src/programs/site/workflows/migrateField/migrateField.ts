/** Changes the type of a field while the site stays open. docs/migrating-fields.md says why readers see no mixture. */
import * as Effect from "effect/Effect"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import { MigrateField, MigrationStopped } from "../../../../services/site/migrate/MigrateField.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { followBulkChange } from "../followBulkChange.ts"
import { Plan, planMigration, reportOf } from "./plan.ts"
import {
  beginning,
  changeType,
  checkValues,
  convertValues,
  type MigrationCursor,
  refreshSummaries,
  requireConvertible,
  TypeChanged,
} from "./steps.ts"

export const migrateField = implementWorkflow(
  MigrateField,
  Effect.fn("migrateField")(function* (params) {
    if (!params.dryRun) yield* takeLock()
    const plan = yield* step("plan", planMigration(params), { result: Plan, errors: MigrationStopped })
    if (plan.flipped) {
      yield* inChunks("refresh titles and excerpts", refreshSummaries(plan))
      return yield* new Skipped({ reason: "The type was changed by an earlier try." })
    }
    const checked = yield* inChunks("check every value", checkValues(plan))
    if (params.dryRun) return reportOf(plan, checked.findings, params)
    if (checked.findings.unconvertible > 0) {
      yield* step("refuse the values", requireConvertible(plan, checked.findings), { errors: MigrationStopped })
    }

    let converted = beginning(plan)
    let changed: MigrationCursor | null = null
    // Editors keep writing, so this repeats until what is left to convert fits in one commit.
    while (changed === null) {
      converted = yield* inChunks("convert values", convertValues(plan, converted))
      changed = yield* step("change the type", changeType(plan, converted), {
        result: TypeChanged,
        errors: MigrationStopped,
      })
    }
    if (changed.stale) yield* inChunks("refresh titles and excerpts", refreshSummaries(plan))
    yield* followBulkChange
    return reportOf(plan, changed.findings, params)
  }),
)

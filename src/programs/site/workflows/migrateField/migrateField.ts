/** Changes the type of a field while the site stays open. docs/migrating-fields.md says why readers see no mixture. */
import * as Effect from "effect/Effect"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import {
  type Findings,
  MigrateField,
  type MigrationParams,
  type MigrationReport,
  MigrationStopped,
} from "../../../../services/site/migrate/MigrateField.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { followBulkChange } from "../followBulkChange.ts"
import { Plan, planMigration } from "./plan.ts"
import {
  beginning,
  changeType,
  checkValues,
  convertValues,
  type MigrationCursor,
  refreshSummaries,
  requireConvertible,
} from "./steps.ts"

const reportOf = (plan: Plan, findings: Findings, { dryRun = false, seen }: MigrationParams): MigrationReport => ({
  dryRun,
  ...(seen !== undefined && { seen }),
  collection: plan.collection,
  field: plan.name,
  from: plan.from.type,
  to: plan.to.type,
  reading: plan.reading,
  ...findings,
})

export const migrateField = implementWorkflow(
  MigrateField,
  Effect.fn("migrateField")(function* (params) {
    if (!params.dryRun) yield* takeLock()
    const plan = yield* step("plan", planMigration(params), { result: Plan, errors: MigrationStopped })
    if (plan.flipped) {
      yield* refreshSummaries(plan)
      return yield* new Skipped({ reason: "The type was changed by an earlier try." })
    }
    const checked = yield* checkValues(plan)
    if (params.dryRun) return reportOf(plan, checked.findings, params)
    if (checked.findings.unconvertible > 0) {
      yield* step("refuse the values", requireConvertible(plan, checked.findings), { errors: MigrationStopped })
    }

    let converted = beginning(plan)
    let flipped: MigrationCursor | null = null
    while (flipped === null) {
      converted = yield* convertValues(plan, converted)
      flipped = yield* changeType(plan, converted)
    }
    if (flipped.stale) yield* refreshSummaries(plan)
    yield* followBulkChange
    return reportOf(plan, flipped.findings, params)
  }),
)

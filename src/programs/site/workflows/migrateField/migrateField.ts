/** Two kinds of run that rewrite a collection's documents while the site stays open. */
import * as Effect from "effect/Effect"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import { type MoveParams, MoveReport } from "../../../../services/site/migrate/AddressMove.ts"
import { MigrateField, type MigrationParams, MigrationStopped } from "../../../../services/site/migrate/MigrateField.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { followBulkChange } from "../followBulkChange.ts"
import { changeCollection, checkAddresses, moveDocuments, requireUnblocked } from "./addresses.ts"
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
  Effect.fnUntraced(function* (params) {
    return "kind" in params ? yield* moveAddresses(params) : yield* changeFieldType(params)
  }),
)

/** docs/migrating-fields.md says why readers see no mixture of the two types. */
const changeFieldType = Effect.fn("migrateField")(function* (params: MigrationParams) {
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
})

const moveAddresses = Effect.fn("moveAddresses")(function* (params: MoveParams) {
  const errors = MigrationStopped
  if (!params.dryRun) yield* takeLock()
  const checked = yield* step("check the addresses", checkAddresses(params), { result: MoveReport, errors })
  if (params.dryRun) return checked
  // If the collection has its pattern already, it is better to move all that can move.
  if (checked.blocked > 0 && params.urlPattern !== undefined) {
    yield* step("refuse the pattern", requireUnblocked(checked, "Nothing was moved."), { errors })
  }
  yield* step("change the collection", changeCollection(params), { errors })
  const { totals } = yield* inChunks("move documents", moveDocuments(params.collection))
  yield* followBulkChange
  if (totals.blocked > 0) {
    yield* step("report what stayed", requireUnblocked(totals, "Some documents have not moved."), { errors })
  }
  return { ...checked, ...totals }
})

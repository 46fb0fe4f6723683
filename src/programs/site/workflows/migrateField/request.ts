import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { targetsOf } from "../../../../lib/site/values/Conversions.ts"
import { Batch } from "../../../../services/platform/Batch.ts"
import { invalid, NotFound } from "../../../../services/platform/Refusals.ts"
import { Runs } from "../../../../services/platform/Runs.ts"
import type { MoveRequest } from "../../../../services/site/migrate/AddressMove.ts"
import { MigrateField, type MigrationRequest } from "../../../../services/site/migrate/MigrateField.ts"
import { checkedAddresses, placingListing } from "../../collectionAddresses.ts"
import { existing, requester, retryOnConflict } from "../../commit.ts"
import { lastPreview, presentSite } from "../lastPreview.ts"

export const fieldNamed = Effect.fnUntraced(function* (collection: string, name: string) {
  const { fields } = (yield* existing("collection", collection)).state
  const names = fields.map((field) => field.name).join(", ")
  return (
    fields.find((field) => field.name === name) ??
    (yield* new NotFound({ message: `${collection} has no field "${name.slice(0, 200)}". It has: ${names}.` }))
  )
})

export const requestMigration = Effect.fn("requestMigration")(function* (
  collection: string,
  name: string,
  request: MigrationRequest,
) {
  const field = yield* fieldNamed(collection, name)
  const targets = targetsOf(field.type)
  if (!targets.includes(request.to)) {
    const message = `${collection}.${name} is ${field.type}, which can become: ${targets.join(", ")}.`
    return yield* invalid(["to"], "The field cannot be converted to this type.", message)
  }
  if (request.options && request.to !== "select") {
    return yield* invalid(["options"], "Only a select has options.")
  }
  if (request.timeZone !== undefined && Option.isNone(DateTime.zoneMakeNamed(request.timeZone))) {
    return yield* invalid(["timeZone"], "Expected an IANA time zone, such as Europe/London.")
  }
  const origin = { ...(yield* requester), subject: collection }
  const subject = { collection, fieldId: field.id }
  const present = yield* presentSite
  const { seen } = yield* lastPreview(MigrateField, request, { ...subject, to: request.to }, present)
  return {
    runId: yield* (yield* Runs).start(MigrateField, { ...request, ...subject, seen, epoch: present.epoch }, origin),
  }
}, retryOnConflict)

/** A run that moves the collection's documents to its pattern, after giving it the addresses that are asked for. */
export const prepareMove = Effect.fnUntraced(function* (collection: string, request: MoveRequest = {}) {
  const origin = { ...(yield* requester), subject: collection }
  return yield* (yield* Runs).prepare(MigrateField, { kind: "addresses", collection, ...request }, origin)
})

export const requestMove = Effect.fn("requestMove")(function* (id: string, request: MoveRequest) {
  const collection = yield* existing("collection", id)
  yield* placingListing(collection, (yield* checkedAddresses(collection.state, request)).listingPath)
  const run = yield* prepareMove(id, request)
  yield* (yield* Batch).write(run.write)
  yield* run.start
  return { runId: run.id }
}, retryOnConflict)

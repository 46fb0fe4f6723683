/**
 * D1 under `pawl dev`. Local storage is in the Worker's own process, which reads its sockets only when it is idle, so a
 * step that writes chunk after chunk would keep every request waiting. A pause after each of its batches lets them in.
 */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { Batch } from "../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { batch, Database } from "../../sql/Database.ts"
import * as Hosted from "../Database.ts"

const pauseInStep = Effect.flatMap(Effect.serviceOption(CurrentRun), (run) =>
  Option.isSome(run) ? Effect.sleep(1) : Effect.void,
)

const pausing = Layer.effect(
  Database,
  Effect.map(Database, (db) =>
    Database.of({ ...db, guardedWrite: (statements) => Effect.tap(db.guardedWrite(statements), pauseInStep) }),
  ),
)

export const layer = (db: D1Database): Layer.Layer<Database | Batch> =>
  Layer.fresh(batch).pipe(Layer.provideMerge(pausing), Layer.provide(Hosted.layer(db)))

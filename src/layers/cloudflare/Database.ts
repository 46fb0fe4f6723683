import * as D1Client from "@effect/sql-d1/D1Client"
import * as Layer from "effect/Layer"
import type { Batch } from "../../services/platform/Batch.ts"
import * as SqlDatabase from "../sql/Database.ts"

export const layer = (db: D1Database): Layer.Layer<SqlDatabase.Database | Batch> =>
  Layer.provide(SqlDatabase.layer, Layer.orDie(D1Client.layer({ db })))

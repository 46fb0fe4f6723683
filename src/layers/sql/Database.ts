/** What every D1 store is written against: the statement builder, typed failures and guards. */
import { D1Client } from "@effect/sql-d1/D1Client"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import type { Fragment, Statement } from "effect/sql/Statement"
import { Batch, GuardFailed } from "../../services/platform/Batch.ts"
import { CurrentRun } from "../../services/platform/Steps.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

type Statements = ReadonlyArray<Statement<unknown>>
type Results<S extends Statements> = { readonly [K in keyof S]: Effect.Success<S[K]> }

export class Database extends Context.Service<
  Database,
  {
    readonly sql: SqlClient
    /** One statement, one round trip. */
    all<Row>(statement: Statement<Row>): Effect.Effect<ReadonlyArray<Row>, StorageError>
    first<Row>(statement: Statement<Row>): Effect.Effect<Row | undefined, StorageError>
    /** Several statements without guards, which see one state of the database. One round trip. */
    read<const S extends Statements>(statements: S): Effect.Effect<Results<S>, StorageError>
    /** Several statements, all or none. One round trip. */
    write<const S extends Statements>(statements: S): Effect.Effect<Results<S>, GuardFailed | StorageError>
    /**
     * As `write`, and inside a step behind `CurrentRun.guard`, so that an attempt which has been given up on writes
     * nothing. Every write that a program asks for goes through here.
     */
    guardedWrite(
      statements: Statements,
    ): Effect.Effect<ReadonlyArray<ReadonlyArray<unknown>>, GuardFailed | StorageError>
    /**
     * Aborts its batch if `offenders`, a query of one column, returns a row; that value becomes the failure's detail.
     * A statement that merely matches no rows would let the rest of the batch through.
     */
    guard(name: string, offenders: Fragment): Statement<unknown>
  }
>()("pawl/sql/Database") {}

/** The layer of a store that needs only the database. */
export const storeLayer = <Id, Store>(
  store: Context.Key<Id, Store>,
  make: (db: Database["Service"]) => NoInfer<Store>,
): Layer.Layer<Id, never, Database> => Layer.effect(store, Effect.map(Database, make))

const storageError = (error: SqlError): StorageError =>
  new StorageError({ store: "database", cause: error.reason.cause })

// Raised by the trigger on the view `failed_guards`. The driver wraps the text but keeps it whole.
const guardMessage = /guard<([^>]*)>\[(.*)\]guard/s

const writeError = (error: SqlError): GuardFailed | StorageError => {
  const [, guard, detail] = guardMessage.exec(String(error.reason.cause)) ?? []
  return guard === undefined ? storageError(error) : new GuardFailed({ guard, detail: detail ?? "" })
}

const database = Layer.effect(
  Database,
  Effect.map(D1Client, (sql) =>
    Database.of({
      sql,
      all: (statement) => Effect.mapError(statement, storageError),
      first: (statement) => Effect.mapBoth(statement, { onFailure: storageError, onSuccess: (rows) => rows[0] }),
      read: (statements) => Effect.mapError(sql.batch(statements), storageError),
      write: (statements) => Effect.mapError(sql.batch(statements), writeError),
      guardedWrite: Effect.fnUntraced(function* (statements) {
        const guard = Option.getOrUndefined(yield* Effect.serviceOption(CurrentRun))?.guard ?? []
        const missing = guard.filter((statement) => !statements.includes(statement))
        const results = yield* Effect.mapError(sql.batch([...missing, ...statements]), writeError)
        return results.slice(missing.length)
      }),
      guard: (name, offenders) =>
        sql`INSERT INTO failed_guards (name, detail) SELECT ${name}, * FROM (${offenders}) LIMIT 1`,
    }),
  ),
)

export const batch = storeLayer(Batch, (db) => ({
  write: (...writes) => Effect.asVoid(db.guardedWrite(writes.flat())),
}))

export const layer: Layer.Layer<Database | Batch, never, D1Client> = Layer.provideMerge(batch, database)

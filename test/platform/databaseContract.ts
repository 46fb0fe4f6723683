import { assert, describe, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Database } from "../../src/layers/sql/Database.ts"

/** What D1 does, locally and hosted. Runs against the stand-in and against workerd. */
export const databaseContract = (layer) => {
  const test = (name, body) =>
    it.effect(name, () =>
      Effect.gen(function* () {
        const db = yield* Database
        yield* db.write([
          db.sql`DROP TABLE IF EXISTS test_notes`,
          db.sql`CREATE TABLE test_notes (id INTEGER PRIMARY KEY, body)`,
        ])
        yield* body(db, db.sql)
      }).pipe(Effect.provide(layer)),
    )
  const refusal = (db, statement) => Effect.map(Effect.flip(db.all(statement)), (error) => error.message)

  describe("Database", () => {
    test("a failed guard undoes its whole batch and names itself", function* (db, sql) {
      const error = yield* Effect.flip(
        db.write([sql`INSERT INTO test_notes VALUES (1, 'a')`, db.guard("empty", sql`SELECT body FROM test_notes`)]),
      )
      assert.deepInclude(error, { _tag: "GuardFailed", guard: "empty", detail: "a" })
      assert.deepEqual(yield* db.all(sql`SELECT * FROM test_notes`), [])
    })

    test("an update that matches nothing lets its batch through", function* (db, sql) {
      const [, inserted] = yield* db.write([
        sql`UPDATE test_notes SET body = 'b' WHERE id = 9`,
        sql`INSERT INTO test_notes VALUES (1, 'a') RETURNING id`,
      ])
      assert.deepEqual(inserted, [{ id: 1 }])
    })

    test("binds numbers as REAL and booleans as numbers, and returns blobs as arrays", function* (db, sql) {
      const row = yield* db.first(
        sql`SELECT CAST(${5} AS TEXT) AS five, ${true} AS yes, ${new Uint8Array([1, 2])} AS bytes, 9007199254740993 AS big`,
      )
      assert.deepEqual(row, { five: "5.0", yes: 1, bytes: [1, 2], big: 9007199254740992 })
    })

    test("refuses undefined and bigint", function* (db, sql) {
      assert.include(yield* refusal(db, sql.unsafe("SELECT ?", [undefined])), "D1_TYPE_ERROR")
      assert.include(yield* refusal(db, sql`SELECT ${1n}`), "D1_TYPE_ERROR")
    })

    test("takes 100 parameters and no more", function* (db, sql) {
      const among = (count) => sql`SELECT 1 WHERE 0 IN ${sql.in(Array.from({ length: count }, (_, n) => n))}`
      assert.lengthOf(yield* db.all(among(100)), 1)
      assert.include(yield* refusal(db, among(101)), "too many SQL variables")
    })

    test("refuses long SQL, long patterns and a sixth compound term", function* (db, sql) {
      assert.match(yield* refusal(db, sql.unsafe(`SELECT '${"x".repeat(100_001)}'`)), /too (long|big)/)
      assert.include(yield* refusal(db, sql`SELECT 'a' LIKE ${"x".repeat(51)}`), "too complex")
      const union = (terms) => sql.unsafe(Array(terms).fill("SELECT 1").join(" UNION ALL "))
      assert.lengthOf(yield* db.all(union(5)), 5)
      assert.include(yield* refusal(db, union(6)), "too many terms")
    })

    test("refuses transactions, temporary tables and some functions", function* (db, sql) {
      for (const text of [
        "BEGIN",
        "SAVEPOINT s",
        "CREATE TEMP TABLE t (a)",
        "SELECT power(2, 3)",
        "SELECT if(1, 2, 3)",
      ])
        yield* refusal(db, sql.unsafe(text))
    })

    test("enforces foreign keys, which a batch may defer", function* (db, sql) {
      yield* db.all(sql`CREATE TABLE test_links (note REFERENCES test_notes)`)
      assert.include(yield* refusal(db, sql`INSERT INTO test_links VALUES (1)`), "FOREIGN KEY")
      yield* db.write([
        sql`PRAGMA defer_foreign_keys = ON`,
        sql`INSERT INTO test_links VALUES (1)`,
        sql`INSERT INTO test_notes VALUES (1, 'a')`,
      ])
      yield* db.all(sql`DROP TABLE test_links`)
    })
  })
}

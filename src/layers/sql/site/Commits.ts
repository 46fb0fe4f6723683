import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { Commits } from "../../../services/site/Commits.ts"
import { Database } from "../Database.ts"
import { jsonRows } from "../JsonRows.ts"
import { insertContents } from "./ContentRows.ts"
import { beginCommit, commitRefusal, project, thisCommit, versionsOfThisCommit } from "./Projection.ts"

export const layer: Layer.Layer<Commits, never, Database | Blobs> = Layer.effect(
  Commits,
  Effect.gen(function* () {
    const db = yield* Database
    const blobs = yield* Blobs
    const { sql } = db

    return Commits.of({
      commit: Effect.fnUntraced(function* (commit, ...alongside) {
        const { changes, contents = [], assumes = [] } = commit
        const newContents = yield* insertContents(sql, blobs, contents, thisCommit(sql))
        const expected = jsonRows([...changes, ...assumes].map(({ type, id, version }) => [type, id, version]))
        const versions = jsonRows(changes.map(({ type, id, state }) => [type, id, state]))
        const results = yield* db
          .write([
            ...expected.map((json) =>
              db.guard(
                "latest",
                sql`SELECT (value ->> 0) || ' ' || (value ->> 1) FROM json_each(${json}) WHERE value ->> 2 <> coalesce(
                      (SELECT version FROM entities e WHERE e.type = value ->> 0 AND e.id = value ->> 1), 0)`,
              ),
            ),
            ...alongside.flat(),
            ...beginCommit(db, commit, yield* Clock.currentTimeMillis),
            ...newContents,
            ...versions.map(
              (json) => sql`INSERT INTO entity_versions (type, id, commit_no, state)
                            SELECT value ->> 0, value ->> 1, ${thisCommit(sql)}, value ->> 2 FROM json_each(${json})`,
            ),
            ...project(db, versionsOfThisCommit(sql), {
              documents: changes.some(({ type }) => type === "document"),
              others: changes.some(({ type }) => type !== "document"),
              tombstones: changes.some(({ state }) => state === null),
            }),
            sql<{ no: number }>`SELECT max(no) AS no FROM commits`,
          ])
          .pipe(Effect.catchTag("GuardFailed", (failed) => Effect.fail(commitRefusal(failed))))
        const [{ no }] = results.at(-1) as [{ no: number }]
        return no
      }),
    })
  }),
)

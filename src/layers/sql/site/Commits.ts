import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Background } from "../../../services/platform/Background.ts"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { Keeper } from "../../../services/platform/Keeper.ts"
import { Commits } from "../../../services/site/Commits.ts"
import { storedState } from "../../../services/site/model/Entity.ts"
import { purgeDelayMs, purgeTask } from "../../../services/site/public/EdgeCache.ts"
import { Database } from "../Database.ts"
import { jsonRows } from "../JsonRows.ts"
import { insertContents } from "./ContentRows.ts"
import { beginCommit, commitRefusal, project, thisCommit, versionsOfThisCommit } from "./Projection.ts"

export const layer: Layer.Layer<Commits, never, Database | Blobs | Background | Keeper> = Layer.effect(
  Commits,
  Effect.gen(function* () {
    const db = yield* Database
    const blobs = yield* Blobs
    const background = yield* Background
    const keeper = yield* Keeper
    const { sql } = db

    return Commits.of({
      commit: Effect.fnUntraced(function* (commit, ...alongside) {
        const { changes, contents = [], assumes = [] } = commit
        const newContents = yield* insertContents(sql, blobs, contents, thisCommit(sql))
        const expected = jsonRows([...changes, ...assumes].map(({ type, id, version }) => [type, id, version]))
        const versions = jsonRows(changes.map((change) => [change.type, change.id, storedState(change)]))
        const results = yield* db
          .guardedWrite([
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
              types: changes.map(({ type }) => type),
              tombstones: changes.some(({ state }) => state === null),
            }),
            sql`SELECT no, EXISTS (SELECT 1 FROM stamps WHERE commit_no = no) AS stamped FROM commits ORDER BY no DESC LIMIT 1`,
          ])
          .pipe(Effect.catchTag("GuardFailed", (failed) => Effect.fail(commitRefusal(failed))))
        const [{ no, stamped }] = results.at(-1) as [{ no: number; stamped: number }]
        if (stamped) yield* background.run(keeper.wake(purgeTask, (yield* Clock.currentTimeMillis) + purgeDelayMs))
        return no
      }),
    })
  }),
)

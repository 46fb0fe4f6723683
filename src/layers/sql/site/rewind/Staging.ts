import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fragment } from "effect/sql/Statement"
import type { Write } from "../../../../services/platform/Batch.ts"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import type { Closure } from "../../../../services/site/Closure.ts"
import { isLimited, type Rewind } from "../../../../services/site/rewind/RestoreVersion.ts"
import { type Key, Staging } from "../../../../services/site/rewind/Staging.ts"
import { Database } from "../../Database.ts"
import { beginCommit, project, thisCommit, versionsOfThisCommit } from "../Projection.ts"
import { inDocument } from "../StatePaths.ts"
import { noteOthers, removedFieldsInUse, rules } from "./Conflicts.ts"
import { conversionQueries } from "./Conversions.ts"
import { broughtBack, sliceAction } from "./Fragments.ts"
import { rangeEnd, stagePass } from "./Passes.ts"
import { review } from "./Review.ts"

type Db = Database["Service"]

const discardedAtOnce = 25_000

const aboutToRewind: Closure = "about-to-rewind"
const partlyRewound: Closure = "partly-rewound"

const reconcile = Effect.fnUntraced(function* ({ sql, all, guardedWrite }: Db, rewind: Rewind) {
  const [present] = yield* all(sql<{ head: number; others: number }>`
    SELECT ${thisCommit(sql)} AS head,
      EXISTS (SELECT 1 FROM commits WHERE no > ${rewind.seen} AND run_id IS NOT ${rewind.runId}) AS others`)
  if (!present!.others && !isLimited(rewind)) return present!.head

  const tally = sql`SELECT count(*) AS conflicts, ${thisCommit(sql)} AS head
                    FROM staged_versions INDEXED BY staged_conflicts WHERE run_id = ${rewind.runId} AND conflict IS NOT NULL`
  const round = [tally, ...rules(sql, rewind), tally]
  let noted: number | undefined
  for (;;) {
    const results = yield* guardedWrite([...(noted === undefined ? noteOthers(sql, rewind) : []), ...round])
    const [before, after] = [-round.length, -1].map((at) => results.at(at)?.[0] as { conflicts: number; head: number })
    noted ??= before!.head
    if (before!.conflicts === after!.conflicts) return noted
  }
})

const inSlice = ({ sql }: Db, { runId }: Rewind, after: Key, until: Key | null): Fragment => sql`
  FROM staged_versions WHERE run_id = ${runId} AND conflict IS NULL AND (type, id) > (${after[0]}, ${after[1]})
  ${until === null ? sql`` : sql`AND (type, id) <= (${until[0]}, ${until[1]})`}`

const apply = (db: Db, rewind: Rewind, after: Key, until: Key | null): Write => {
  const { sql } = db
  // This slice may need the address of a document that a later slice moves. That one is unpublished until then.
  const freeAddresses = sql`
    INSERT OR IGNORE INTO entity_versions (type, id, commit_no, state)
    SELECT e.type, e.id, v.commit_no, json_set(e.state, ${inDocument("live")}, NULL) FROM (${versionsOfThisCommit(sql)}) v
    CROSS JOIN live_documents l ON l.path = v.state ->> ${inDocument("live.path")} AND l.id <> v.id
    CROSS JOIN staged_versions s ON s.run_id = ${rewind.runId} AND s.type = 'document' AND s.id = l.id AND s.conflict IS NULL
    CROSS JOIN entities e ON e.type = 'document' AND e.id = l.id`
  return [
    sql`INSERT INTO entity_versions (type, id, commit_no, state)
        SELECT type, id, ${thisCommit(sql)}, iif(source IS NULL, state, ${broughtBack(sql, rewind, "state")})
        ${inSlice(db, rewind, after, until)}`,
    ...(until === null ? [] : [freeAddresses]),
    ...project(db, versionsOfThisCommit(sql)),
  ]
}

const begin = (db: Db, { actor, runId, now }: Rewind, isLast: boolean): Write =>
  beginCommit(db, { actor, action: isLast ? "rewind" : sliceAction, runId }, now)

/** A rewind that failed halfway is mended by retrying it, by undoing it, or by any rewind of the whole site. */
const close = (db: Db, rewind: Rewind): Write => [
  db.sql`
    UPDATE site_state SET closed = coalesce(closed, ${aboutToRewind}), closed_by = ${rewind.runId}
    WHERE closed IS NULL OR (${isLimited(rewind) ? 0 : 1} OR closed_by = ${rewind.run ?? ""})
      AND EXISTS (SELECT 1 FROM commits WHERE run_id = closed_by AND action = ${sliceAction})`,
  ...begin(db, rewind, false),
]

export const layer: Layer.Layer<Staging, never, Database | Blobs> = Layer.effect(
  Staging,
  Effect.gen(function* () {
    const db = yield* Database
    const { sql } = db
    const open = ({ runId }: Rewind): Fragment =>
      sql`UPDATE site_state SET closed = NULL, closed_by = NULL WHERE closed_by = ${runId}`

    return Staging.of({
      ...conversionQueries(db, yield* Blobs),
      stage: (rewind, pass, after) =>
        db
          .all(rangeEnd(sql, rewind, after))
          .pipe(
            Effect.map(([row]) => ({ until: row!.until, write: [stagePass(sql, rewind, pass, after, row!.until)] })),
          ),
      reconcile: (rewind) => reconcile(db, rewind),
      removesFieldInUse: (rewind) => Effect.map(db.first(removedFieldsInUse(sql, rewind)), Boolean),
      review: (rewind) => review(db, rewind),
      requireHead: (head) => [db.guard("latest", sql`SELECT 'site' FROM commits WHERE no > ${head}`)],
      begin: (rewind, { isLast }) => begin(db, rewind, isLast),
      sliceEnd: (rewind, after, size) =>
        db
          .all(
            sql<{ type: string; id: string }>`
              SELECT type, id ${inSlice(db, rewind, after, null)} ORDER BY type, id LIMIT 2 OFFSET ${size - 1}`,
          )
          .pipe(Effect.map(([last, next]) => (last && next ? [last.type, last.id] : null))),
      apply: (rewind, after, until) => apply(db, rewind, after, until),
      close: (rewind) => close(db, rewind),
      keepClosed: ({ runId }) => [sql`UPDATE site_state SET closed = ${partlyRewound} WHERE closed_by = ${runId}`],
      open: (rewind) => [sql`${open(rewind)}`],
      openUnlessPartlyRewound: (rewind) => [sql`${open(rewind)} AND closed = ${aboutToRewind}`],
      discardSome: ({ runId }) =>
        db
          .guardedWrite([
            sql`DELETE FROM staged_versions WHERE run_id = ${runId} AND (type, id) IN (
                  SELECT type, id FROM staged_versions WHERE run_id = ${runId} LIMIT ${discardedAtOnce})`,
            sql`SELECT 1 FROM staged_versions WHERE run_id = ${runId} LIMIT 1`,
          ])
          .pipe(Effect.map((results) => results.at(-1)?.length === 1)),
    })
  }),
)

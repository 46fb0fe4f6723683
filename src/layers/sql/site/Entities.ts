import * as Effect from "effect/Effect"
import { Entities } from "../../../services/site/Entities.ts"
import { type Entity, type EntityType, readState } from "../../../services/site/model/Entity.ts"
import { storeLayer } from "../Database.ts"

export interface EntityRow {
  readonly id: string
  readonly version: number
  readonly state: string
}

interface VersionRow {
  readonly no: number
  readonly at: number
  readonly actor: string
  readonly token: string | null
  readonly action: string
  readonly run_id: string | null
  readonly state: string | null
}

export const entityOf = <T extends EntityType>(type: T, { id, version, state }: EntityRow): Entity<T> => ({
  type,
  id,
  version,
  state: readState(type, state),
})

export const layer = storeLayer(Entities, ({ sql, all, first }) => ({
  get: (type, id) =>
    first(sql<EntityRow>`SELECT id, version, state FROM entities WHERE type = ${type} AND id = ${id}`).pipe(
      Effect.map((row) => row && entityOf(type, row)),
    ),
  getMany: (type, ids) =>
    ids.length === 0
      ? Effect.succeed(new Map())
      : all(sql<EntityRow>`SELECT id, version, state FROM entities
                           WHERE type = ${type} AND id IN (SELECT value FROM json_each(${JSON.stringify(ids)}))`).pipe(
          Effect.map((rows) => new Map(rows.map((row) => [row.id, entityOf(type, row)]))),
        ),
  list: (type, { prefix = "", after = "", limit = -1 } = {}) =>
    all(sql<EntityRow>`SELECT id, version, state FROM entities
                       WHERE type = ${type} AND id >= max(${prefix}, ${after}) AND id <> ${after}
                         AND id < ${`${prefix}\u{10FFFF}`}
                       ORDER BY id LIMIT ${limit}`).pipe(Effect.map((rows) => rows.map((row) => entityOf(type, row)))),
  history: (type, id, { upTo = Number.MAX_SAFE_INTEGER, limit }) =>
    all(sql<VersionRow>`SELECT c.*, v.state FROM entity_versions v JOIN commits c ON c.no = v.commit_no
                        WHERE v.type = ${type} AND v.id = ${id} AND v.commit_no <= ${upTo}
                        ORDER BY v.commit_no DESC LIMIT ${limit}`).pipe(
      Effect.map((rows) =>
        rows.map(({ no, at, actor, token, action, run_id, state }) => ({
          version: no,
          at,
          actor,
          ...(token !== null && { token }),
          action,
          ...(run_id !== null && { runId: run_id }),
          state: state === null ? null : readState(type, state),
        })),
      ),
    ),
}))

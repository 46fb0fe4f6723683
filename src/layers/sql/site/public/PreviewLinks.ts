import { inDocument } from "../StatePaths.ts"
import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { CurrentActor } from "../../../../services/site/Access.ts"
import { type Closure, siteClosed } from "../../../../services/site/Closure.ts"
import { Outdated } from "../../../../services/site/Commits.ts"
import { readState } from "../../../../services/site/model/Entity.ts"
import { newId } from "../../../../services/site/model/Ids.ts"
import { type PreviewLink, PreviewLinks } from "../../../../services/site/public/PreviewLinks.ts"
import { Database } from "../../Database.ts"
import { lostAccess } from "../LostAccess.ts"

const tokenBytes = 20

/** Whether a preview link shows this version. The last commit's time is used for now, which errs toward yes. */
export const isShared = (sql: SqlClient, documentId: Fragment, version: Fragment): Fragment => sql`EXISTS (
  SELECT 1 FROM preview_links link WHERE link.subject = ${documentId} AND link.version = ${version}
    AND link.expires_at > (SELECT max(at) FROM commits))`

export const layer: Layer.Layer<PreviewLinks, never, Database | SecureRandom> = Layer.effect(
  PreviewLinks,
  Effect.gen(function* () {
    const { sql, all, first, read, write, guard } = yield* Database
    const random = yield* SecureRandom

    const owner = sql`(SELECT state ->> ${inDocument("owner")} FROM entities WHERE type IN ('document', 'release') AND id = subject)`
    const made = { by: sql`made_by`, token: sql`api_token`, owner }
    const unauthorized = sql`iif(version IS NULL, ${lostAccess(sql, made, "configure")}, ${lostAccess(sql, made, "write")})`
    const working = Effect.map(Clock.currentTimeMillis, (now) => sql`expires_at > ${now} AND NOT ${unauthorized}`)

    const newLink = Effect.fnUntraced(function* (subject: string, version: number | null, expiresAt: number) {
      const actor = yield* CurrentActor
      const id = yield* Effect.provideService(newId("link"), SecureRandom, random)
      const token = Hex.encode(yield* random.randomBytes(tokenBytes))
      const statements = [
        sql`DELETE FROM preview_links WHERE expires_at <= ${yield* Clock.currentTimeMillis}`,
        sql`INSERT INTO preview_links (token, id, subject, version, made_by, api_token, expires_at)
            VALUES (${token}, ${id}, ${subject}, ${version}, ${actor.id}, ${actor.token ?? null}, ${expiresAt})`,
      ]
      return { id, token, statements }
    })

    return PreviewLinks.of({
      create: Effect.fnUntraced(function* (subject, expiresAt) {
        const { token, statements } = yield* newLink(subject, null, expiresAt)
        yield* read(statements)
        return token
      }),
      share: Effect.fnUntraced(function* ({ type, id, version }, expiresAt) {
        const { statements, ...link } = yield* newLink(id, version, expiresAt)
        const replaced = sql`SELECT 1 WHERE (SELECT version FROM entities WHERE type = ${type} AND id = ${id}) IS NOT ${version}`
        // A closed site is halfway through a restore or a rewind, so the draft may not be the one that the person saw.
        const closed = sql`SELECT closed FROM site_state WHERE closed IS NOT NULL`
        yield* write([guard("open", closed), guard("latest", replaced), ...statements]).pipe(
          Effect.mapError((error) => {
            if (error._tag !== "GuardFailed") return error
            return error.guard === "open"
              ? siteClosed(error.detail as Closure)
              : new Outdated({ entity: `${type} ${id}` })
          }),
        )
        return link
      }),
      find: Effect.fnUntraced(function* (token) {
        const link = yield* first(sql<{ subject: string }>`
          SELECT subject FROM preview_links WHERE token = ${token} AND ${yield* working}`)
        return link?.subject
      }),
      sharedBy: Effect.fnUntraced(function* (token) {
        const shared = yield* first(sql<{ state: string }>`
          SELECT state FROM preview_links CROSS JOIN entity_versions v
          ON type = 'document' AND v.id = subject AND commit_no = version WHERE token = ${token} AND ${yield* working}`)
        return shared && readState("document", shared.state)
      }),
      list: Effect.fnUntraced(function* (documentId) {
        return yield* all(sql<PreviewLink>`
          SELECT id, preview_links.token, version, at AS savedAt, made_by AS madeBy, expires_at AS expiresAt
          FROM preview_links CROSS JOIN commits ON no = version
          WHERE subject = ${documentId} AND ${yield* working} ORDER BY version DESC, id DESC`)
      }),
      revoke: (documentId, id) =>
        Effect.asVoid(
          all(sql`DELETE FROM preview_links WHERE subject = ${documentId} AND id = coalesce(${id ?? null}, id)`),
        ),
      endUnauthorized: (madeBy) => [
        sql`DELETE FROM preview_links WHERE made_by IS NULL OR made_by = ${madeBy ?? null} OR ${unauthorized}`,
      ],
    })
  }),
)

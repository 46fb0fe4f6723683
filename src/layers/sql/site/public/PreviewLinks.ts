import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Layer from "effect/Layer"
import { PreviewLinks } from "../../../../services/site/public/PreviewLinks.ts"
import { Database } from "../../Database.ts"

const tokenBytes = 20

export const layer: Layer.Layer<PreviewLinks, never, Database | SecureRandom> = Layer.effect(
  PreviewLinks,
  Effect.gen(function* () {
    const { sql, all, first, read } = yield* Database
    const random = yield* SecureRandom

    return PreviewLinks.of({
      create: Effect.fnUntraced(function* (documentId, expiresAt) {
        const token = Hex.encode(yield* random.randomBytes(tokenBytes))
        yield* read([
          sql`DELETE FROM preview_links WHERE expires_at <= ${yield* Clock.currentTimeMillis}`,
          sql`INSERT INTO preview_links VALUES (${token}, ${documentId}, ${expiresAt})`,
        ])
        return token
      }),
      find: Effect.fnUntraced(function* (token) {
        const link = yield* first(sql<{ document_id: string }>`
          SELECT document_id FROM preview_links WHERE token = ${token} AND expires_at > ${yield* Clock.currentTimeMillis}`)
        return link?.document_id
      }),
      revoke: (documentId) => Effect.asVoid(all(sql`DELETE FROM preview_links WHERE document_id = ${documentId}`)),
    })
  }),
)

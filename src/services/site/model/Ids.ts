import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import { sha256 } from "../../../lib/site/backup/Hashes.ts"

/** These ids sort by age, and their prefix lets a media id be found wherever a document mentions it. */
export const newId = (
  prefix: "doc" | "content" | "field" | "link" | "media" | "upload" | "user" | "token" | "release" | "note" | "event",
): Effect.Effect<string, never, SecureRandom> =>
  SecureRandom.use((random) => Effect.map(random.ulid, (ulid) => `${prefix}_${ulid.toLowerCase()}`))

/** The same key always gives the same id, so a repeat finds the document that the first try made. */
export const documentIdOfKey = (key: string): string => `doc_${sha256(key).slice(0, 26)}`

const base32 = "0123456789abcdefghjkmnpqrstvwxyz"

/** When the id was made, in epoch milliseconds: the first ten characters of its ULID. */
export const timeOfId = (id: string): number =>
  Array.from(id.slice(-26, -16)).reduce((millis, digit) => millis * 32 + base32.indexOf(digit), 0)

export const mediaIdsIn = (text: string): ReadonlyArray<string> => text.match(/media_[0-9a-z]{26}/g) ?? []

/** The tokens that `pawl dev` and `pawl deploy` generate. */
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import type { JobsFile } from "../cron/JobsFile.ts"
import { namesOf } from "../cron/Settings.ts"
import type { WorkerName } from "./Endpoints.ts"

export type Settings = Readonly<Record<string, string>>

/** The token that the CLI and the console present. */
export const accessTokenName = { cron: "CRON_CONTROL_OPERATOR_TOKEN", site: "SITE_ADMIN_TOKEN" } as const

/** The tokens that are Pawl's to make up. A cron secret is not: the app already has one. */
export const tokenNamesOf = (worker: WorkerName, apps: JobsFile["apps"]): Array<string> => [
  accessTokenName[worker],
  ...Object.entries(worker === "cron" ? apps : {}).flatMap(([app, { fenced }]) =>
    fenced ? namesOf(app).gateToken : [],
  ),
]

/** The kept tokens, and a new one for each name that has none. */
export const withTokens = Effect.fnUntraced(function* (kept: Settings, names: ReadonlyArray<string>) {
  const random = yield* SecureRandom.SecureRandom
  const tokens = { ...kept }
  for (const name of names) tokens[name] ??= Hex.encode(yield* random.randomBytes(32))
  return tokens
})

import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Record from "effect/Record"

export type Settings = Readonly<Record<string, string>>

/** Only these leave the environment for the Workers: a shell holds other secrets too. */
const settingNames = /^(CRON_|SITE_|OTEL_)|_ORIGIN$/

export const settingsIn = (environment: Settings): Settings =>
  Record.filter(environment, (_, name) => settingNames.test(name))

export const newToken = SecureRandom.SecureRandom.use(({ randomBytes }) => Effect.map(randomBytes(32), Hex.encode))

/** The kept tokens, and a new one for each name that has none. */
export const withTokens = Effect.fnUntraced(function* (kept: Settings, names: ReadonlyArray<string>) {
  const tokens = { ...kept }
  for (const name of names) tokens[name] ??= yield* newToken
  return tokens
})

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Output } from "../../../services/cli/Output.ts"
import { TrustedKey } from "../../../services/site/api/PackagesApi.ts"
import { PublicKey } from "../../../services/site/packages/Manifest.ts"
import { siteClient } from "./client.ts"

const client = Effect.map(siteClient, ({ packages }) => packages)
const encoded = Schema.encodeSync(TrustedKey)

const key = Argument.String("key").pipe(
  Argument.withSchema(PublicKey),
  Argument.withDescription("A public key, as `pawl package keygen` prints it"),
)

const list = Effect.fnUntraced(function* () {
  const output = yield* Output
  const keys = (yield* (yield* client).keys()).keys.map((trusted) => encoded(trusted))
  const rows = keys.map(({ name, key, trustedAt }) => [name, key, trustedAt])
  const headings = ["Name", "Key", "Since"]
  yield* output.result({ keys }, rows.length === 0 ? "No key is trusted." : output.table(headings, rows))
})

const trust = Command.make(
  "trust",
  { key, name: Flag.String("name").pipe(Flag.withDescription("Whose it is")) },
  Effect.fnUntraced(function* (payload) {
    const trusted = yield* (yield* client).trust({ payload })
    yield* (yield* Output).result(encoded(trusted), `Packages from ${trusted.name} can now be installed.`)
  }),
).pipe(Command.withDescription("Let packages that this key signed be installed"))

const distrust = Command.make(
  "distrust",
  { key },
  Effect.fnUntraced(function* (params) {
    const result = yield* (yield* client).distrust({ params })
    const switchedOff = result.deactivated.length === 0 ? "" : ` Switched off: ${result.deactivated.join(", ")}.`
    yield* (yield* Output).result(result, `The key is no longer trusted.${switchedOff}`)
  }),
).pipe(Command.withDescription("Stop trusting a key, and switch off what it signed"))

export const keys = Command.make("keys", {}, list).pipe(
  Command.withDescription("List, trust and distrust the keys that sign packages"),
  Command.withSubcommands([trust, distrust]),
)

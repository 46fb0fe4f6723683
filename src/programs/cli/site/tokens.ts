import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Output } from "../../../services/cli/Output.ts"
import { Permission } from "../../../services/site/Access.ts"
import { TokenDetail } from "../../../services/site/api/TokensApi.ts"
import { optionalFlag } from "../flags.ts"
import { siteClient } from "./client.ts"
import { noteHeldSchedules } from "./heldSchedules.ts"

const encoded = Schema.encodeSync(TokenDetail)

const showTokens = Effect.fnUntraced(function* () {
  const output = yield* Output
  const api = yield* siteClient
  const tokens = (yield* api.tokens.list()).tokens.map((token) => encoded(token))
  const { names } = yield* api.people.names()
  const rows = tokens.map(({ id, name, owner, permissions, collections, usedAt, expiresAt }) => [
    id,
    name,
    names[owner] ?? owner,
    permissions.join(" "),
    collections?.join(" ") ?? "all",
    usedAt ?? "never",
    expiresAt ?? "never",
  ])
  const headings = ["Token", "Name", "Owner", "May", "Collections", "Last used", "Expires"]
  yield* output.result({ tokens }, rows.length === 0 ? "No tokens." : output.table(headings, rows))
})

const create = Command.make(
  "create",
  {
    name: Argument.String("name").pipe(Argument.withDescription("What it is for")),
    permissions: Flag.Literals("may", Permission.literals).pipe(
      Flag.withDescription("A permission; may be repeated"),
      Flag.atLeast(1),
    ),
    collections: Flag.String("collection").pipe(
      Flag.withDescription("Limit it to this collection; may be repeated"),
      Flag.atLeast(0),
    ),
    days: optionalFlag(Flag.Int("days"), "How long it works; for ever unless given"),
  },
  Effect.fnUntraced(function* ({ days, collections, ...wanted }) {
    const output = yield* Output
    const payload = {
      ...wanted,
      ...(collections.length > 0 && { collections }),
      ...(Option.isSome(days) && { expiresInDays: days.value }),
    }
    const { token, ...detail } = yield* (yield* siteClient).tokens.create({ payload })
    yield* output.note("Keep this token now: it is not shown again.")
    yield* output.result({ ...encoded(detail), token }, token)
  }),
).pipe(Command.withDescription("Make a token, as in: create nightly-copy --may backup"))

const revoke = Command.make(
  "revoke",
  { id: Argument.String("id").pipe(Argument.withDescription("As `pawl site tokens` lists it")) },
  Effect.fnUntraced(function* (params) {
    yield* (yield* siteClient).tokens.revoke({ params })
    yield* noteHeldSchedules({ by: params.id })
    yield* (yield* Output).result({ revoked: params.id }, "The token is revoked.")
  }),
).pipe(Command.withDescription("Stop a token from working"))

export const tokens = Command.make("tokens", {}, showTokens).pipe(
  Command.withDescription("List, make and revoke API tokens"),
  Command.withSubcommands([create, revoke]),
)

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { NewToken, People, Tokens } from "../../../services/cron/api/MembersApi.ts"
import { AppName } from "../../../services/cron/JobsFile.ts"
import { Email, Member, Role, TokenName } from "../../../services/cron/Member.ts"
import { cronClient } from "./control.ts"
import { shortTime, show } from "./print.ts"

const grant = {
  role: Flag.Literals("role", Role.literals).pipe(Flag.withDescription("What it may do")),
  apps: Flag.String("app").pipe(
    Flag.withDescription("Limit it to this app; may be repeated"),
    Flag.withSchema(AppName),
    Flag.atLeast(0),
  ),
}

const grantOf = ({ role, apps }: Command.Command.Config.Infer<typeof grant>) => ({
  role,
  ...(apps.length > 0 && { apps }),
})

const tableOf = (members: ReadonlyArray<Member>, none: string) =>
  Output.useSync(({ table }) =>
    members.length === 0
      ? none
      : table(
          ["Name", "Role", "Apps", "Added by", "Last used"],
          members.map(({ name, role, apps, createdBy, usedAt }) => [
            name,
            role,
            apps?.join(", ") ?? "all",
            createdBy,
            usedAt === null ? "never" : shortTime(usedAt),
          ]),
        ),
  )

const name = Argument.String("name").pipe(
  Argument.withDescription("Whose it is, as the audit trail will say"),
  Argument.withSchema(TokenName),
)

const create = Command.make(
  "create",
  { name, ...grant },
  Effect.fnUntraced(function* (given) {
    const made = yield* (yield* cronClient).members.createToken({ payload: { name: given.name, ...grantOf(given) } })
    yield* (yield* Output).note("Keep this token now: it is not shown again.")
    yield* show(NewToken, made, made.token)
  }),
).pipe(Command.withDescription("Make a token, as in: create ada --role operator --app web"))

const revoke = Command.make(
  "revoke",
  { name },
  Effect.fnUntraced(function* (params) {
    yield* (yield* cronClient).members.revokeToken({ params })
    yield* (yield* Output).result({ revoked: params.name }, `The token ${params.name} is revoked.`)
  }),
).pipe(Command.withDescription("Stop a token from working, at once"))

export const tokens = Command.make(
  "tokens",
  {},
  Effect.fnUntraced(function* () {
    const reply = yield* (yield* cronClient).members.tokens()
    yield* show(Tokens, reply, yield* tableOf(reply.tokens, "No named tokens."))
  }),
).pipe(Command.withDescription("List, make and revoke named tokens"), Command.withSubcommands([create, revoke]))

const email = Argument.String("email").pipe(
  Argument.withDescription("An address, or *@ and a domain"),
  Argument.withSchema(Email),
)

const add = Command.make(
  "add",
  { email, ...grant },
  Effect.fnUntraced(function* (given) {
    const person = yield* (yield* cronClient).members.addPerson({ payload: { email: given.email, ...grantOf(given) } })
    yield* show(Member, person, `${person.name} is now ${person.role} of ${person.apps?.join(", ") ?? "every app"}.`)
  }),
).pipe(Command.withDescription("Give a person a role, in place of any that they had"))

const remove = Command.make(
  "remove",
  { name: email },
  Effect.fnUntraced(function* (params) {
    yield* (yield* cronClient).members.removePerson({ params })
    yield* (yield* Output).result({ removed: params.name }, `${params.name} has no role of their own any more.`)
  }),
).pipe(Command.withDescription("Take a person's role away, at once"))

export const people = Command.make(
  "people",
  {},
  Effect.fnUntraced(function* () {
    const reply = yield* (yield* cronClient).members.people()
    if (!reply.access)
      yield* (yield* Output).note(
        "Nobody can sign in so until CRON_CONTROL_ACCESS_TEAM and CRON_CONTROL_ACCESS_AUD are set.",
      )
    yield* show(People, reply, yield* tableOf(reply.people, "Nobody has a role."))
  }),
).pipe(
  Command.withDescription("List and change the roles of those who sign in through Cloudflare Access"),
  Command.withSubcommands([add, remove]),
)

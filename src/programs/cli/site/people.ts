import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Role } from "../../../services/site/Access.ts"
import { SignInDetail } from "../../../services/site/api/AccountApi.ts"
import { IssuedLink, PersonDetail } from "../../../services/site/api/PeopleApi.ts"
import { Email, type LinkPurpose } from "../../../services/site/model/Person.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { siteClient } from "./client.ts"
import { noteHeldSchedules } from "./heldSchedules.ts"

const client = Effect.map(siteClient, ({ people }) => people)

const email = Argument.String("email").pipe(Argument.withSchema(Email), Argument.withDescription("The person's email"))

const personWith = Effect.fnUntraced(function* (wanted: string) {
  const person = (yield* (yield* client).list()).people.find((other) => other.email === wanted)
  return person ?? (yield* new CommandFailed({ message: `Nobody has the email ${wanted}. See \`pawl site people\`.` }))
})

const offers: Record<LinkPurpose, string> = {
  setup: "set the site up and become its admin",
  invitation: "choose a password and sign in",
  reset: "choose a new password and sign in",
  "sign-in": "sign in",
}

/** Only the link goes to standard output, so that it can be piped. */
const showLink = Effect.fnUntraced(function* (issued: IssuedLink) {
  const output = yield* Output
  const link = Schema.encodeSync(IssuedLink)(issued)
  const who = link.person ? ` as ${link.person.email} (${link.person.role})` : ""
  yield* output.note(`Whoever has this link can ${offers[link.purpose]}${who}. It works once, until ${link.expiresAt}.`)
  yield* output.result(link, link.url)
})

const showPeople = Effect.fnUntraced(function* () {
  const output = yield* Output
  const people = Schema.encodeSync(Schema.Array(PersonDetail))((yield* (yield* client).list()).people)
  const rows = people.map((it) => [
    it.email,
    it.name,
    it.role,
    it.suspended ? "waits to be admitted" : it.hasPassword ? "" : "no password yet",
  ])
  const none = "Nobody yet. `pawl site recover-admin` gives a link that sets the site up."
  yield* output.result({ people }, rows.length === 0 ? none : output.table(["Email", "Name", "Role", ""], rows))
})

const invite = Command.make(
  "invite",
  {
    email,
    role: Flag.Literals("role", Role.literals).pipe(
      Flag.withDescription("Author unless given"),
      Flag.withDefault("author"),
    ),
    name: optionalFlag(Flag.String("name"), "As history shows them"),
  },
  Effect.fnUntraced(function* ({ name, ...invitation }) {
    const payload = { ...invitation, ...(Option.isSome(name) && { name: name.value }) }
    yield* showLink(yield* (yield* client).invite({ payload }))
  }),
).pipe(Command.withDescription("Add a person, and print the link to pass on to them"))

const link = Command.make(
  "link",
  { email },
  Effect.fnUntraced(function* (options) {
    const { id } = yield* personWith(options.email)
    yield* showLink(yield* (yield* client).link({ params: { id } }))
  }),
).pipe(Command.withDescription("Print a link with which a person chooses a new password"))

const role = Command.make(
  "role",
  { email, role: Argument.Literals("role", Role.literals).pipe(Argument.withDescription("Their new role")) },
  Effect.fnUntraced(function* (options) {
    const { id } = yield* personWith(options.email)
    const person = yield* (yield* client).save({ params: { id }, payload: { role: options.role } })
    yield* noteHeldSchedules({ by: id })
    yield* (yield* Output).result(Schema.encodeSync(PersonDetail)(person), `${person.name} is now an ${person.role}.`)
  }),
).pipe(Command.withDescription("Change a person's role"))

const remove = Command.make(
  "remove",
  { email, yes: yesFlag },
  Effect.fnUntraced(function* (options) {
    const { id, name } = yield* personWith(options.email)
    const question = `Remove ${name}? Their sign-ins, tokens and links end, and their schedules are held. Their documents stay.`
    yield* (yield* Confirmation).confirm(question, options)
    yield* (yield* client).remove({ params: { id } })
    yield* noteHeldSchedules({ by: id })
    yield* (yield* Output).result({ removed: id }, `${name} is removed.`)
  }),
).pipe(Command.withDescription("Remove a person"))

const admit = Command.make(
  "admit",
  { emails: Argument.atLeast(email, 1) },
  Effect.fnUntraced(function* ({ emails }) {
    const admitted = yield* Effect.forEach(emails, personWith)
    for (const { id } of admitted) yield* (yield* client).save({ params: { id }, payload: { suspended: false } })
    const names = admitted.map(({ name }) => name).join(", ")
    yield* (yield* Output).result({ admitted: admitted.map(({ id }) => id) }, `${names} can sign in.`)
  }),
).pipe(Command.withDescription("Let in people whom a restore brought"))

const signIns = Command.make(
  "sign-ins",
  { email, end: switchFlag("end", "End them all") },
  Effect.fnUntraced(function* (options) {
    const [output, { account }] = [yield* Output, yield* siteClient]
    const params = { id: (yield* personWith(options.email)).id }
    if (options.end) yield* account.endSignInsOf({ params })
    const found = Schema.encodeSync(Schema.Array(SignInDetail))((yield* account.signInsOf({ params })).signIns)
    const rows = found.map(({ device, address, method, createdAt, usedAt }) => [
      device,
      address,
      method,
      createdAt,
      usedAt,
    ])
    const headings = ["Device", "Address", "With", "Signed in", "Last used"]
    yield* output.result({ signIns: found }, rows.length === 0 ? "Signed in nowhere." : output.table(headings, rows))
  }),
).pipe(Command.withDescription("List where a person is signed in"))

const passkeys = Command.make(
  "passkeys",
  {
    policy: Argument.Literals("policy", ["required", "optional"]).pipe(
      Argument.withDescription("What they are to be from now on"),
      Argument.optional,
    ),
  },
  Effect.fnUntraced(function* ({ policy }) {
    const { account, people } = yield* siteClient
    const { required, holders } = yield* Option.isSome(policy)
      ? account.savePolicy({ payload: { required: policy.value === "required" } })
      : account.policy()
    const without = (yield* people.list()).people.filter(({ id }) => !holders.includes(id)).map((it) => it.email)
    const lacking = without.length === 0 ? "Everyone has one." : `Without one: ${without.join(", ")}.`
    yield* (yield* Output).result(
      { required, without },
      `Passkeys are ${required ? "required" : "optional"}. ${lacking}`,
    )
  }),
).pipe(Command.withDescription("Show who has no passkey, or set whether they are required"))

export const people = Command.make("people", {}, showPeople).pipe(
  Command.withDescription("List, invite and remove the people who may sign in"),
  Command.withSubcommands([invite, link, role, remove, admit, signIns, passkeys]),
)

export const recoverAdmin = Command.make(
  "recover-admin",
  {
    email: email.pipe(
      Argument.withDescription("Who is to be an admin; the first admin unless given"),
      Argument.optional,
    ),
  },
  Effect.fnUntraced(function* (options) {
    const payload = Option.isSome(options.email) ? { email: options.email.value } : {}
    yield* showLink(yield* (yield* client).recoverAdmin({ payload }))
  }),
).pipe(Command.withDescription("Print a link that lets an admin in, or sets up a new site. Needs SITE_ADMIN_TOKEN"))

/** Managing people. Pawl sends no mail, so an invitation or a reset is a link that the admin passes on. */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { Write } from "../../../services/platform/Batch.ts"
import { missing, NotFound } from "../../../services/platform/Refusals.ts"
import { adminTokenActor, CurrentActor, rolePermissions } from "../../../services/site/Access.ts"
import type { Invitation, IssuedLink, PersonEdits } from "../../../services/site/api/PeopleApi.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import type { LinkPurpose, Person } from "../../../services/site/model/Person.ts"
import { People } from "../../../services/site/People.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import { SignIns } from "../../../services/site/SignIns.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { requestOrigin } from "../public/origins.ts"
import { holdUnauthorized } from "../publish/holdSchedules.ts"
import { droppingLinks, lockingOut } from "./lockOut.ts"
import { detailOf } from "./present.ts"
import { writeAll } from "./refusals.ts"
import { noteRemoval } from "./removals.ts"
import { noticeRotation } from "./rotation.ts"
import { newSecret } from "./secrets.ts"

export const existingPerson = Effect.fnUntraced(function* (id: string) {
  const person = yield* (yield* People).get(id)
  return person ?? (yield* missing("person", id))
})

export const firstAdmin = People.use(({ list }) =>
  Effect.map(list, (people) => {
    const admins = people.filter(({ role }) => role === "admin")
    return admins.find(({ suspended }) => !suspended) ?? admins[0]
  }),
)

export const newPerson = Effect.fnUntraced(function* ({ email, name, role }: Invitation) {
  const person: Person = {
    id: yield* newId("user"),
    email,
    name: name ?? email.slice(0, email.indexOf("@")),
    role,
    passwordHash: null,
    suspended: false,
    createdAt: yield* Clock.currentTimeMillis,
  }
  return person
})

const issueLink = Effect.fnUntraced(function* (
  purpose: LinkPurpose,
  person: Person | undefined,
  ...alongside: ReadonlyArray<Write>
) {
  const { secret, hash } = yield* newSecret()
  const lifetime = Duration.days(purpose === "invitation" ? 7 : 1)
  const expiresAt = (yield* Clock.currentTimeMillis) + Duration.toMillis(lifetime)
  const actor = yield* CurrentActor
  if (actor.id === adminTokenActor.id) yield* noticeRotation
  const link = { purpose, personId: person?.id ?? null, issuedBy: actor.token ?? actor.id, expiresAt }
  yield* writeAll(...alongside, (yield* SignIns).issueLink(hash, link))
  // A fragment is never sent, so the secret reaches no log and no Referer.
  const url = `${yield* requestOrigin}/admin/#/link?token=${secret}`
  const issued: IssuedLink = { url, purpose, expiresAt, person: person ? detailOf(person) : null }
  return issued
})

export const passwordLink = (person: Person, ...alongside: ReadonlyArray<Write>) =>
  issueLink(person.passwordHash === null ? "invitation" : "reset", person, ...alongside)

export const invite = Effect.fn("invite")(function* (invitation: Invitation) {
  const person = yield* newPerson(invitation)
  return yield* passwordLink(person, (yield* People).add(person))
})

export const savePerson = Effect.fn("savePerson")(function* (id: string, edits: PersonEdits) {
  const person = yield* existingPerson(id)
  const after = { ...person, ...edits }
  // Links are revoked: a former admin, or whoever has the old email, could use one to get access back.
  const outdatesLinks = after.email !== person.email || (person.role === "admin" && after.role !== "admin")
  const demoted = rolePermissions[person.role].some((held) => !rolePermissions[after.role].includes(held))
  yield* writeAll(
    (yield* People).change(id, edits),
    edits.suspended === false ? (yield* People).admit(id) : [],
    outdatesLinks ? yield* droppingLinks(id) : [],
    demoted ? (yield* PreviewLinks).endUnauthorized() : [],
  )
  if (demoted) yield* holdUnauthorized
  return after
})

/** Their documents stay, and history goes on naming them. */
export const removePerson = Effect.fn("removePerson")(function* (id: string) {
  yield* existingPerson(id)
  yield* writeAll((yield* People).remove(id, yield* Clock.currentTimeMillis), yield* lockingOut(id))
  yield* noteRemoval(id)
  yield* holdUnauthorized
})

/** Makes the person with that email an admin, adding them if need be. With no email: the first admin, or setup. */
export const recoverAdmin = Effect.fn("recoverAdmin")(function* (email: string | undefined) {
  const people = yield* People
  const person = yield* email === undefined ? firstAdmin : people.withEmail(email)
  if (person) return yield* passwordLink({ ...person, role: "admin" }, people.change(person.id, { role: "admin" }))
  return yield* email === undefined ? issueLink("setup", undefined) : invite({ email, role: "admin" })
})

/** A link that signs the first admin in without a password. A site that has no admin is given one. */
export const localSignIn = Effect.gen(function* () {
  if (!(yield* SiteConfig).local)
    return yield* new NotFound({ message: "This route exists only in local development." })
  const admin = yield* firstAdmin
  if (admin) return yield* issueLink("sign-in", admin)
  const person = yield* newPerson({ email: "admin@localhost", name: "Admin", role: "admin" })
  return yield* issueLink("sign-in", person, (yield* People).add(person))
})

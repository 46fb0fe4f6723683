/** Following a link, and the site's first admin. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { sha256 } from "../../../lib/site/backup/Hashes.ts"
import { BadRequest, invalid, Unauthorized } from "../../../services/platform/Refusals.ts"
import type { LinkUse, Setup } from "../../../services/site/api/SignInApi.ts"
import { Commits } from "../../../services/site/Commits.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { People } from "../../../services/site/People.ts"
import { SignIns } from "../../../services/site/SignIns.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { retryOnConflict } from "../commit.ts"
import { requestOrigin } from "../public/origins.ts"
import { holdUnauthorized } from "../publish/holdSchedules.ts"
import { settingChanges } from "../settings.ts"
import { newSignIn } from "./browser.ts"
import { newPerson } from "./manage.ts"
import { hashPassword, replacingPassword } from "./passwords.ts"
import { explained, writeAll } from "./refusals.ts"
import { noticeRotation } from "./rotation.ts"
import { isAdminToken } from "./secrets.ts"
import { knowAddress } from "./throttle.ts"

export const readLink = Effect.fnUntraced(function* (token: string) {
  const signIns = yield* SignIns
  const hash = sha256(token)
  yield* noticeRotation
  const link = yield* signIns.link(hash, yield* Clock.currentTimeMillis)
  const person = link?.personId ? yield* (yield* People).get(link.personId) : undefined
  if (link === undefined || (link.personId !== null && person === undefined)) {
    const message = "This link has been used, has expired or was replaced. Ask for another."
    return yield* new Unauthorized({ message })
  }
  return { purpose: link.purpose, person, use: signIns.useLink(hash) }
})

export const useLink = Effect.fn("useLink")(function* ({ token, password, name }: LinkUse) {
  const people = yield* People
  const { purpose, person, use } = yield* readLink(token)
  if (person === undefined) return yield* new BadRequest({ message: "This link is for setup, at /api/auth/setup." })
  if (password === undefined && purpose !== "sign-in") return yield* invalid(["password"], "Choose a password.")
  const { write, handOver } = yield* newSignIn(person.id, purpose === "sign-in" ? { method: "local" } : {})
  yield* writeAll(
    use,
    password === undefined ? [] : yield* replacingPassword(person.id, password),
    people.change(person.id, { name }),
    people.admit(person.id),
    yield* knowAddress(person.email),
    write,
  )
  if (purpose === "reset") yield* holdUnauthorized
  yield* handOver
  return (yield* people.get(person.id)) ?? person
})

/** The write that uses up the proof, if it is a link. */
const setupProof = Effect.fnUntraced(function* (token: string) {
  if (yield* isAdminToken(token)) return []
  const link = yield* Effect.catchTag(readLink(token), "Unauthorized", () => Effect.undefined)
  if (link?.purpose === "setup") return link.use
  return yield* new Unauthorized({ message: "Setup needs the Worker's secret SITE_ADMIN_TOKEN, or a setup link." })
})

export const setUp = Effect.fn("setUp")(function* ({ token, email, name, password, ...settings }: Setup) {
  const people = yield* People
  const proof = yield* setupProof(token)
  const person = { ...(yield* newPerson({ email, name, role: "admin" })), passwordHash: yield* hashPassword(password) }
  // A setting that only repeated SITE_ORIGIN would keep links at this address after a deploy to a new domain.
  const asked = yield* requestOrigin
  const { changes } = yield* settingChanges({
    origin: (yield* readSettings).origin || (asked === (yield* SiteConfig).origin ? "" : asked),
    ...settings,
  })
  const { write, handOver } = yield* newSignIn(person.id)
  const alongside = [people.requireNoAdmin, proof, people.add(person), yield* knowAddress(email), write]
  yield* (yield* Commits)
    .commit({ actor: person.id, action: "set up", changes }, ...alongside)
    .pipe(Effect.catchTag("GuardFailed", explained))
  yield* handOver
  return person
}, retryOnConflict)

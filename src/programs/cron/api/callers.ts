/** Who sent a request to `/control`, and whether they may. The gate's route has no part in this. */
import * as Effect from "effect/Effect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as Redacted from "effect/Redacted"
import { digestOf, isAmong } from "../../../../fence/src/secrets.ts"
import { lacksRole, meets, outOfReach, reaches, reachesEveryJob } from "../../../lib/cron/rules/Roles.ts"
import { AccessTokens } from "../../../services/cron/AccessTokens.ts"
import {
  type Caller,
  CurrentOperator,
  type Need,
  operatorHeader,
  scriptHeader,
} from "../../../services/cron/api/Auth.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { Ledger } from "../../../services/cron/Ledger.ts"
import { type Member, tokenPrefix } from "../../../services/cron/Member.ts"
import { Forbidden, Unauthorized } from "../../../services/platform/Refusals.ts"
import { askJob } from "../shards.ts"

const accessHeader = "cf-access-jwt-assertion"

export const isOneOf = (credential: Redacted.Redacted, tokens: ReadonlyArray<Redacted.Redacted>): boolean =>
  isAmong(Redacted.value(credential), tokens.map(Redacted.value))

const callerOf = (name: string, { role, apps }: Member): Caller => ({ name, role, ...(apps && { apps }) })

/** Anyone with the shared token can give any name, so the trail says which token it was. */
const sharedCaller = ({ headers }: HttpServerRequest): Caller => {
  const given = new URLSearchParams(`name=${headers[operatorHeader] ?? ""}`).get("name") ?? ""
  const name = given.replace(/\p{C}/gu, "").trim().slice(0, 60).toWellFormed()
  return { name: name ? `${name} (operator token)` : "the operator token", role: "admin" }
}

const byToken = Effect.fnUntraced(function* (token: string) {
  const hash = token.startsWith(tokenPrefix) && (yield* Effect.promise(() => digestOf(token)))
  const member = hash && (yield* (yield* Ledger).call("signIn", { hash }))
  if (member) return callerOf(member.name, member)
  const isSet = (yield* Catalog).settings.operatorTokens.length > 0
  const message = hash
    ? "This token has been revoked, or is another Worker's."
    : isSet
      ? "The bearer is neither a named token nor the Worker's CRON_CONTROL_OPERATOR_TOKEN."
      : "The Worker has no valid CRON_CONTROL_OPERATOR_TOKEN."
  return yield* new Unauthorized({ message })
})

/** Access's cookie is SameSite=None by default, so a browser would sign a form from any site. */
const refuseForgery = ({ method, headers }: HttpServerRequest) =>
  method === "GET" || headers[scriptHeader]
    ? Effect.void
    : new Forbidden({ message: "A change that relies on Cloudflare Access needs the header X-Requested-With." })

const byEmail = Effect.fnUntraced(function* (email: string) {
  const member = yield* (yield* Ledger).call("signIn", { names: [email, email.replace(/^.*@/s, "*@")] })
  if (member) return callerOf(email, member)
  return yield* new Forbidden({
    message: `Cloudflare Access knows you as ${email}, and no admin has given you a role.`,
  })
})

const identify = Effect.fnUntraced(function* (credential: Redacted.Redacted, request: HttpServerRequest) {
  const { operatorTokens, access } = (yield* Catalog).settings
  if (isOneOf(credential, operatorTokens)) return sharedCaller(request)
  const [bearer, assertion] = [Redacted.value(credential), request.headers[accessHeader]]
  if (bearer !== "" || access === undefined || assertion === undefined) return yield* byToken(bearer)
  const email = yield* (yield* AccessTokens).verify(assertion, access)
  yield* refuseForgery(request)
  return yield* byEmail(email)
})

const demandRole = (caller: Caller, need: Need) =>
  meets(caller, need) ? Effect.void : new Forbidden({ message: lacksRole(caller, need) })

/** For a route on which some requests take more than others. */
export const demand = (need: Need): Effect.Effect<void, Forbidden, CurrentOperator> =>
  CurrentOperator.use((caller) => Effect.asVoid(demandRole(caller, need)))

/** A job that does not exist is left to the route. The ledger checks again as it changes one. */
export const demandJob = Effect.fnUntraced(function* (caller: Caller, id: string) {
  if (reachesEveryJob(caller)) return
  const job = (yield* Catalog).inFile(id) ?? (yield* askJob("snapshot", id, {}))?.job
  if (job && !reaches(caller, job)) return yield* new Forbidden({ message: outOfReach(caller, job.id) })
})

export const admit = Effect.fnUntraced(
  function* (credential: Redacted.Redacted, request: HttpServerRequest, need: Need, job?: string) {
    const caller = yield* identify(credential, request)
    yield* demandRole(caller, need)
    if (need.perApp) return caller
    if (job !== undefined) yield* demandJob(caller, job)
    else if (caller.apps) return yield* new Forbidden({ message: outOfReach(caller, "what concerns every app") })
    return caller
  },
  // The Worker answers this with 503 wherever it arises.
  Effect.catchTag("StorageError", Effect.die),
)

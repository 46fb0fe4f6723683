import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SecureRandom } from "effect/crypto/SecureRandom"
import { digestOf } from "../../../../fence/src/secrets.ts"
import { hasApps } from "../../../lib/cron/rules/Roles.ts"
import { CurrentOperator } from "../../../services/cron/api/Auth.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { CronApi } from "../../../services/cron/CronApi.ts"
import { Ledger, type MemberChange } from "../../../services/cron/Ledger.ts"
import { isPerson, type Role, tokenPrefix } from "../../../services/cron/Member.ts"
import { invalid, missing } from "../../../services/platform/Refusals.ts"
import { notChanged } from "../notChanged.ts"

const change = Effect.fnUntraced(function* (name: string, grant: MemberChange["grant"]) {
  const changed = yield* (yield* Ledger).call("changeMember", { name, grant, operator: yield* CurrentOperator })
  return changed.ok ? changed.member : yield* notChanged(changed)
})

const grantOf = Effect.fnUntraced(function* ({ role, apps }: { role: Role; apps?: ReadonlyArray<string> }) {
  const catalog = yield* Catalog
  const unknown = apps?.find((app) => !catalog.apps.has(app))
  if (unknown !== undefined) return yield* invalid(["apps"], `The jobs file has no app "${unknown}".`)
  return { role, apps: apps ? [...new Set(apps)] : null }
})

/** An admin of some apps sees only the members that they could have made. */
const manageable = Effect.gen(function* () {
  const caller = yield* CurrentOperator
  return (yield* (yield* Ledger).call("members", {})).filter(({ apps }) => hasApps(caller, apps))
})

const done = { ok: true } as const

export const memberHandlers = HttpApiBuilder.group(CronApi, "members", (handlers) =>
  handlers.handleAll({
    me: () => CurrentOperator.useSync(({ name, role, apps }) => ({ name, role, ...(apps && { apps }) })),
    tokens: () => Effect.map(manageable, (members) => ({ tokens: members.filter((each) => !isPerson(each)) })),
    createToken: Effect.fnUntraced(function* ({ payload }) {
      const token = tokenPrefix + Hex.encode(yield* (yield* SecureRandom).randomBytes(32))
      // With 256 random bits in the token, a quick hash is enough to store it.
      const hash = yield* Effect.promise(() => digestOf(token))
      return { ...(yield* change(payload.name, { ...(yield* grantOf(payload)), hash })), token }
    }),
    revokeToken: ({ params }) =>
      isPerson(params) ? missing("token", params.name) : Effect.as(change(params.name, undefined), done),
    people: Effect.fnUntraced(function* () {
      return { people: (yield* manageable).filter(isPerson), access: (yield* Catalog).settings.access !== undefined }
    }),
    addPerson: ({ payload }) => Effect.flatMap(grantOf(payload), (grant) => change(payload.email.toLowerCase(), grant)),
    removePerson: ({ params }) =>
      isPerson(params) ? Effect.as(change(params.name.toLowerCase(), undefined), done) : missing("person", params.name),
  }),
)

/** Tokens and people. The root shard has them, and every request asks it, so a revocation holds at once. */
import * as Effect from "effect/Effect"
import { hasApps, outOfReach, soleApp } from "../../../lib/cron/rules/Roles.ts"
import { hourMs } from "../../../lib/platform/Durations.ts"
import type { LedgerInput, MemberChange, MemberChanged } from "../../../services/cron/Ledger.ts"
import { isPerson, type Member, type StoredMember } from "../../../services/cron/Member.ts"
import { refused } from "../notChanged.ts"
import type { Transaction } from "./Transaction.ts"

const maxMembers = 2000
const maxKeys = 10

const viewOf = ({ hash: _, revokedAt: __, keys: ___, ...member }: StoredMember): Member => member

const isLive = ({ revokedAt }: StoredMember): boolean => revokedAt === undefined

export const members = (tx: Transaction) =>
  Effect.map(tx.shard.store.members(), (all) => all.filter(isLive).map(viewOf))

/** Of several names, the first that has a role counts. */
export const signIn = Effect.fnUntraced(function* (tx: Transaction, wanted: LedgerInput<"signIn">) {
  const member = (yield* tx.shard.store.members(wanted)).find(isLive)
  if (member && tx.now - (member.usedAt ?? 0) >= hourMs) tx.changes.members.push({ ...member, usedAt: tx.now })
  return member && viewOf(member)
})

const record = (tx: Transaction, member: StoredMember, { grant, operator }: MemberChange): MemberChanged => {
  tx.changes.members.push({
    ...member,
    keys: [...member.keys, ...(operator.key ? [operator.key] : [])].slice(-maxKeys),
  })
  const [granting, revoking] = isPerson(member) ? ["add-person", "remove-person"] : ["create-token", "revoke-token"]
  tx.changes.audit.push({
    at: tx.now,
    job: "",
    app: soleApp(member),
    action: grant ? granting : revoking,
    operator: operator.name,
    detail: `${member.name}: ${member.role} of ${member.apps?.join(", ") ?? "every app"}`,
  })
  return { ok: true, member: viewOf(member) }
}

/** Only a token's hash is kept, so a repeat cannot give the first token again. Its reply was lost, and it is replaced. */
const repeat = (tx: Transaction, member: StoredMember, { grant, operator }: MemberChange): MemberChanged => {
  if (grant?.hash === undefined) return { ok: true, member: viewOf(member) }
  if (!isLive(member) || member.keys.at(-1) !== operator.key) {
    return refused("conflict", `This request made the token ${member.name} before, and it has been revoked.`)
  }
  tx.changes.members.push({ ...member, hash: grant.hash })
  return { ok: true, member: viewOf(member) }
}

export const changeMember = Effect.fnUntraced(function* (tx: Transaction, change: MemberChange) {
  const { name, grant, operator } = change
  const [stored] = yield* tx.shard.store.members({ names: [name] })
  const live = stored && isLive(stored) ? stored : undefined
  if ([grant, live].some((each) => each && !hasApps(operator, each.apps))) {
    return refused("forbidden", outOfReach(operator, `what ${name} ${grant && !live ? "would reach" : "reaches"}`))
  }
  if (stored && operator.key && stored.keys.includes(operator.key)) return repeat(tx, stored, change)
  if (grant === undefined) {
    return live
      ? record(tx, { ...live, hash: undefined, revokedAt: tx.now }, change)
      : refused("missing", `There is no ${isPerson(change) ? "person" : "token"} ${name}.`)
  }
  if (live && !isPerson(live)) return refused("conflict", `There is a token named ${live.name} already.`)
  if (!live && (yield* members(tx)).length >= maxMembers) {
    return refused("conflict", `There are ${maxMembers} tokens and people already, which is the limit.`)
  }
  const made = { createdAt: tx.now, createdBy: operator.name, usedAt: live?.usedAt ?? null }
  return record(tx, { name, ...grant, ...made, keys: stored?.keys ?? [] }, change)
})

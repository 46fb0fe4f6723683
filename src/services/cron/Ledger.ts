/**
 * The one object that holds every job's gate and ledger, as the Worker and the senders see it. Each operation is a
 * transaction, and takes and gives plain data.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { StorageError } from "../platform/StorageError.ts"
import type { Operator } from "./api/Auth.ts"
import type { GateCommand, GateReply, GateView } from "./api/GateApi.ts"
import type * as Views from "./api/Views.ts"
import type { JobState } from "./JobState.ts"
import type { LedgerStore } from "./LedgerStore.ts"
import type { ActionRefusal } from "./ActionRefused.ts"
import type { Action } from "../../lib/cron/rules/Actions.ts"
import type { Report } from "../../lib/cron/rules/Claims.ts"
import type { Wakeup } from "./Senders.ts"

/** A claim, as its sender needs it. */
export interface Call {
  readonly job: string
  readonly call: string
  readonly slot: number
}

export interface Exchange extends Wakeup {
  /** The same in each attempt, so that a sender that lost the reply gets its claims again. */
  readonly id: string
  readonly finished: ReadonlyArray<Call & { readonly report: Report }>
  /** The jobs whose calls are still under way. Any other claim of this sender was lost in a restart. */
  readonly holding: ReadonlyArray<string>
}

export interface JobSnapshot {
  readonly gate: GateView
  readonly job: Views.JobSummary
  readonly state: JobState
}

export type Acted =
  | (JobSnapshot & { readonly ok: true; readonly wakeups: ReadonlyArray<Wakeup> })
  | (JobSnapshot & { readonly ok: false; readonly reason: ActionRefusal; readonly message: string })

interface Operations {
  gate: [{ job: string; command: GateCommand; origin: string }, GateReply]
  unknownRoute: [{ app: string; path: string }, void]
  /** Accounts for the slots up to now, and says which senders have work. */
  tick: [{ scheduledAt: number }, ReadonlyArray<Wakeup>]
  /** Settles a sender's finished calls and claims as many more as it can send now. */
  exchange: [Exchange, { calls: ReadonlyArray<Call>; askAgainAt: number | undefined }]
  act: [{ job: string; action: Action; operator: Operator }, Acted]
  /** Grants the slots of a range that never ran. Without an operator it only lists them. */
  backfill: [
    { job: string; from: number; to: number; operator: Operator | undefined },
    { plan: Views.BackfillPlan; acted: Acted | undefined },
  ]
  snapshot: [{ job: string }, JobSnapshot]
  overview: [Views.OverviewQuery, Views.Overview]
  detail: [{ job: string }, Views.JobDetail]
  history: [{ job: string; before: number | undefined; limit: number }, Views.History]
  shadow: [{ job: string | undefined }, Views.Shadow]
  audit: [{ job: string | undefined; before: number | undefined; limit: number }, Views.Audit]
  metrics: [{}, string]
}

export type LedgerOperation = keyof Operations
export type LedgerInput<Name extends LedgerOperation> = Operations[Name][0]
export type LedgerOutput<Name extends LedgerOperation> = Operations[Name][1]

export class Ledger extends Context.Service<
  Ledger,
  {
    call<Name extends LedgerOperation>(
      operation: Name,
      input: LedgerInput<Name>,
    ): Effect.Effect<LedgerOutput<Name>, StorageError>
  }
>()("pawl/cron/Ledger") {}

/** Cloudflare marks the errors of an object that has too many requests, to which a retry would add. */
export const isWorthRetrying = ({ cause }: StorageError): boolean =>
  !(Predicate.hasProperty(cause, "overloaded") && cause.overloaded === true)

/** What a layer runs inside the ledger object. */
export type LedgerProgram<R> = Ledger["Service"] & {
  readonly alarm: Effect.Effect<void, StorageError, R | LedgerStore>
}

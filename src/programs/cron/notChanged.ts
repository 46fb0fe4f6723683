import type { NotChanged } from "../../services/cron/Ledger.ts"
import { Conflict, Forbidden, NotFound } from "../../services/platform/Refusals.ts"

export const refused = (reason: NotChanged["reason"], message: string): NotChanged => ({ ok: false, reason, message })

const refusals = { forbidden: Forbidden, conflict: Conflict, missing: NotFound }

/** The root shard's refusal, as the API gives it. */
export const notChanged = ({ reason, message }: NotChanged): Forbidden | Conflict | NotFound =>
  new refusals[reason]({ message })

import type { NotChanged } from "../../services/cron/Ledger.ts"
import { Conflict, Forbidden, NotFound } from "../../services/platform/Refusals.ts"

const refusals = { forbidden: Forbidden, conflict: Conflict, missing: NotFound }

/** The root shard's refusal, as the API gives it. */
export const notChanged = ({ reason, message }: NotChanged): Forbidden | Conflict | NotFound =>
  new refusals[reason]({ message })

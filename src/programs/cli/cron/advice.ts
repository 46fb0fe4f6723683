/** The command that gets past each refusal. */
import * as Effect from "effect/Effect"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { ActionRefused } from "../../../services/cron/ActionRefused.ts"

const commands: Record<string, string> = {
  "unresolved-run": "resolve",
  stopped: "resume",
  owner: "handover",
  "too-many": "cancel",
  untried: "handover --dry-run --yes",
  "vercel-unseen": "handover --not-on-vercel",
}

export const withAdvice = (job: string, message: string, reason = ""): string =>
  reason in commands
    ? `${message} ${reason === "vercel-unseen" ? "If it never does, run" : reason === "untried" ? "To probe it all the same" : "Run"}: pawl cron ${commands[reason]} ${job}`
    : message

export const advised = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | CommandFailed, R> =>
  Effect.mapError(effect, (error) =>
    error instanceof ActionRefused
      ? new CommandFailed({ message: withAdvice(error.job, error.message, error.reason) })
      : error,
  )

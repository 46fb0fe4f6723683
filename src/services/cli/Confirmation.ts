import * as Flag from "effect/cli/Flag"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { CommandFailed } from "./CommandFailed.ts"

export const yesFlag = Flag.Boolean("yes").pipe(
  Flag.withAlias("y"),
  Flag.withDescription("Go ahead without asking"),
  Flag.withDefault(false),
)

export class Confirmation extends Context.Service<
  Confirmation,
  {
    /** Succeeds only on `--yes` or a typed yes. With nobody at a terminal to ask, it fails. */
    confirm(question: string, options: { readonly yes: boolean }): Effect.Effect<void, CommandFailed>
  }
>()("pawl/cli/Confirmation") {}

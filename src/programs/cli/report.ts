import * as Cause from "effect/Cause"
import * as CliError from "effect/cli/CliError"
import * as CliOutput from "effect/cli/CliOutput"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { printable } from "../../services/cli/Printable.ts"
import { explain } from "./explain.ts"

/** A mistyped command gets its cause and a pointer to help, on standard error, in place of the whole help page. */
export const presenter: CliOutput.Presenter = {
  present: (event) =>
    event._tag === "InvalidInvocation"
      ? Console.error(
          [...event.errors.map(({ message }) => message), `See \`${event.commandPath.join(" ")} --help\`.`].join("\n"),
        )
      : CliOutput.defaultPresenter.present(event),
}

export const report = (cause: Cause.Cause<unknown>): Effect.Effect<void> => {
  const error = Cause.squash(cause)
  if (Cause.hasInterruptsOnly(cause) || (CliError.isCliError(error) && error._tag === "ShowHelp")) return Effect.void
  return Console.error(printable(explain(error)))
}

import { createInterface } from "node:readline/promises"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { CommandFailed } from "../../services/cli/CommandFailed.ts"
import { Confirmation } from "../../services/cli/Confirmation.ts"
import { printable } from "../../services/cli/Printable.ts"

/** Asks on standard error, so that the question is seen when the result is piped. Ctrl-C and Ctrl-D mean no. */
const ask = (question: string) =>
  Effect.acquireUseRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr })),
    (lines) => Effect.promise((signal) => lines.question(`${printable(question)} [y/N] `, { signal }).catch(() => "")),
    (lines) => Effect.sync(() => lines.close()),
  )

export const layer = Layer.succeed(Confirmation, {
  confirm: Effect.fnUntraced(function* (question, { yes }) {
    if (yes) return
    if (!process.stdin.isTTY) {
      return yield* new CommandFailed({ message: `${question}\nThere is no terminal to ask: add --yes to go ahead.` })
    }
    if (!/^\s*y(es)?\s*$/i.test(yield* ask(question))) return yield* new CommandFailed({ message: "Cancelled." })
  }),
})

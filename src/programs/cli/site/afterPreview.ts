import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Conflict } from "../../../services/platform/Refusals.ts"

interface Change<Preview, A, E1, E2, E3, R1, R2, R3> {
  readonly preview: Effect.Effect<Preview, E1, R1>
  /** What a person agrees to lose. */
  readonly losses: (preview: Preview) => unknown
  /** Shows the preview, and fails unless the person agrees. */
  readonly confirm: (preview: NoInfer<Preview>) => Effect.Effect<void, E2, R2>
  readonly carryOut: (preview: Preview) => Effect.Effect<A, E3, R3>
}

/** Previews a change, asks, and makes it. If it then stops because the site has changed, all of that is done again. */
export const afterPreview = Effect.fnUntraced(function* <Preview, A, E1, E2, E3, R1, R2, R3>(
  change: Change<Preview, A, E1, E2, E3, R1, R2, R3>,
) {
  let preview = yield* change.preview
  for (;;) {
    yield* change.confirm(preview)
    const result = yield* Effect.result(change.carryOut(preview))
    if (result._tag === "Success") return result.success
    const { failure } = result
    if (!(failure instanceof CommandFailed || failure instanceof Conflict)) return yield* Effect.fail(failure)
    const next = yield* change.preview
    if (Equal.equals(change.losses(next), change.losses(preview))) return yield* Effect.fail(failure)
    yield* (yield* Output).note(`${failure.message}\n`)
    preview = next
  }
})

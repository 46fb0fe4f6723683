import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

export interface Position {
  /** What is happening now, such as the name of a step. */
  readonly label: string
  readonly done?: number | undefined
  readonly total?: number | undefined
}

export class Progress extends Context.Service<
  Progress,
  {
    /** Shows a bar on standard error until the scope closes. Off a terminal it prints a line now and then. */
    readonly bar: Effect.Effect<{ update(position: Position): Effect.Effect<void> }, never, Scope.Scope>
  }
>()("pawl/cli/Progress") {}

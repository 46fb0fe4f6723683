import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

/** Every command takes `--json`, so none declares it. */
export const JsonFlag = GlobalFlag.Setting("json")({
  flag: Flag.Boolean("json").pipe(Flag.withDescription("Print the result as JSON"), Flag.withDefault(false)),
})

export type Tone = "good" | "warning" | "bad" | "faint" | "strong"

export class Output extends Context.Service<
  Output,
  {
    readonly isJson: boolean
    /** Prints a command's result on standard output: `value` as one line under `--json`, otherwise `text`. */
    result(value: unknown, text: string): Effect.Effect<void>
    /** Prints a remark on standard error, where it stays out of a piped result. */
    note(text: string): Effect.Effect<void>
    /** Colours text on a terminal, and leaves it alone elsewhere. */
    paint(tone: Tone, text: string): string
    /** Aligns rows in columns. With no headings it suits a list of names and values. */
    table(headings: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string
  }
>()("pawl/cli/Output") {}

import { stripVTControlCharacters, styleText } from "node:util"
import { TerminalCapabilities } from "effect/cli/TerminalCapabilities"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { JsonFlag, Output, type Tone } from "../../services/cli/Output.ts"
import { printable } from "../../services/cli/Printable.ts"

const styles = { good: "green", warning: "yellow", bad: "red", faint: "dim", strong: "bold" } as const

const widthOf = (cell: string): number => stripVTControlCharacters(cell).length

const align = (rows: ReadonlyArray<ReadonlyArray<string>>): string => {
  const widths: Array<number> = []
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))))
  const pad = (cell: string, column: number) =>
    cell.replace(/[\t\n]/g, " ") + " ".repeat((widths[column] ?? 0) - widthOf(cell))
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n")
}

export const layer = Layer.effect(
  Output,
  Effect.gen(function* () {
    const json = yield* JsonFlag
    const { canColor } = yield* TerminalCapabilities
    const paint = (tone: Tone, text: string) =>
      canColor ? styleText(styles[tone], text, { validateStream: false }) : text
    return Output.of({
      isJson: json,
      result: (value, text) => Console.log(json ? JSON.stringify(value) : printable(text)),
      note: (text) => Console.error(printable(text)),
      paint,
      table: (headings, rows) =>
        align(headings.length === 0 ? rows : [headings.map((heading) => paint("faint", heading)), ...rows]),
    })
  }),
)

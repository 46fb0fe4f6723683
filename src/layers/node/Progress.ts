import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { printable } from "../../services/cli/Printable.ts"
import { type Position, Progress } from "../../services/cli/Progress.ts"

const barCells = 24
const clearLine = "\r\x1b[2K"

const fractionOf = ({ done = 0, total }: Position): number | undefined =>
  total === undefined || total <= 0 ? undefined : Math.min(1, Math.max(0, done / total))

const describe = ({ label, done, total }: Position): string =>
  printable(done === undefined ? label : `${label} ${done}${total === undefined ? "" : `/${total}`}`)

const redrawn = (stream: NodeJS.WriteStream) => (position: Position) => {
  const fraction = fractionOf(position)
  const bar = fraction === undefined ? "" : `${"█".repeat(Math.round(fraction * barCells)).padEnd(barCells, "░")} `
  stream.write(clearLine + `${bar}${describe(position)}`.slice(0, (stream.columns || 80) - 1))
}

/** A log gets a line for each new label, and for each tenth of the way. */
const logged = (stream: NodeJS.WriteStream) => {
  let last = ""
  return (position: Position) => {
    const milestone = `${position.label} ${Math.floor((fractionOf(position) ?? 0) * 10)}`
    if (milestone !== last) stream.write(`${describe(position)}\n`)
    last = milestone
  }
}

export const layer = Layer.succeed(Progress, {
  bar: Effect.gen(function* () {
    const stream = process.stderr
    const show = stream.isTTY ? redrawn(stream) : logged(stream)
    if (stream.isTTY) yield* Effect.addFinalizer(() => Effect.sync(() => stream.write(clearLine)))
    return { update: (position: Position) => Effect.sync(() => show(position)) }
  }),
})

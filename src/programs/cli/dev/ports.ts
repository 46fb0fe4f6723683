import * as Effect from "effect/Effect"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { LocalRuntime } from "../../../services/cli/LocalRuntime.ts"

export const defaultPort = 8787

/**
 * A port that the user named is used or refused. Otherwise a taken port gives way to a free one; with 0, the last
 * start's ports come first, so that addresses outlast a restart.
 */
export const choosePorts = Effect.fnUntraced(function* (
  count: number,
  first: number | undefined,
  remembered: ReadonlyArray<number>,
) {
  const runtime = yield* LocalRuntime
  const ports: Array<number> = []
  while (ports.length < count) {
    const wanted = first === 0 ? (remembered[ports.length] ?? 0) : (first ?? defaultPort) + ports.length
    const free = ports.includes(wanted) ? undefined : yield* runtime.probe(wanted)
    const port = free ?? (first ? undefined : yield* runtime.probe(0))
    if (port === undefined) {
      return yield* new CommandFailed({
        message: `Port ${wanted} is taken. Pawl needs ${count} in a row: name others with --port, or use --port 0.`,
      })
    }
    if (!ports.includes(port)) ports.push(port)
  }
  return ports
})

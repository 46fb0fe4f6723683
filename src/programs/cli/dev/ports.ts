import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { LocalRuntime, PortTaken } from "../../../services/cli/LocalRuntime.ts"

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
    if (port === undefined) return yield* new PortTaken({ port: wanted })
    if (!ports.includes(port)) ports.push(port)
  }
  return ports
})

/** Another process can take a port between our look and workerd's start. Then all that was started is begun again. */
export const retryTakenPorts = <A, E, R>(start: Effect.Effect<A, E, R>) =>
  Effect.flatMap(Effect.flatMap(Effect.scope, Scope.fork), (scope) =>
    Effect.onError(Scope.provide(start, scope), (cause) => Scope.close(scope, Exit.failCause(cause))),
  ).pipe(Effect.retry({ times: 2, while: (error) => error instanceof PortTaken }))

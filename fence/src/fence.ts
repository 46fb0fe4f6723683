import type { Incoming } from "./caller.ts"
import { type FenceOptions, guard, type Run } from "./guard.ts"

export { type Budget, BudgetExceeded } from "./budget.ts"
export type { FenceOptions, Run } from "./guard.ts"

const incomingOf = (request: Request): Incoming => {
  const { pathname, search } = new URL(request.url)
  return {
    method: request.method,
    path: pathname + search,
    header: (name) => request.headers.get(name) ?? undefined,
    body: async () => new Uint8Array(await request.clone().arrayBuffer()),
  }
}

/**
 * Guards a cron route: checks the bearer, takes the slot at the gate, runs `handler`, and reports how it ended.
 * A throw, a status outside 2xx or a JSON body with `"ok": false` is a failure. Arguments after the request pass through.
 */
export const fence =
  <Unit extends string = string, Rest extends Array<unknown> = [], In extends Request = Request>(
    handler: (request: In, run: Run<Unit>, ...rest: Rest) => Response | Promise<Response>,
    options: FenceOptions<Unit, Rest> = {},
  ): ((request: In, ...rest: Rest) => Promise<Response>) =>
  async (request, ...rest) =>
    guard(incomingOf(request), (run) => handler(request, run, ...rest), options, rest)

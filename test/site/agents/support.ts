import * as Effect from "effect/Effect"
import { connect, transportTo } from "../../support/agent.ts"
import { origin, visit } from "../../support/site.ts"

/** A `fetch` that reaches the in-memory site and nothing else. */
export const siteFetch = Effect.map(Effect.context(), (services) => async (url, init) => {
  const { pathname, search } = new URL(url)
  const { status, headers, bytes } = await Effect.runPromiseWith(services)(visit(pathname + search, init))
  return new Response(bytes.length > 0 ? bytes : null, { status, headers })
})

export const agentOver = Effect.fnUntraced(function* (options, generation) {
  const transport = transportTo(origin, { fetch: yield* siteFetch, ...options })
  const { client, call } = yield* Effect.tryPromise(() => connect(transport, generation))
  const tools = Effect.promise(async () => (await client.listTools()).tools)
  return { client, tools, call: (name, input) => Effect.tryPromise(() => call(name, input)) }
})

export const agentWith = (token, generation) =>
  agentOver({ requestInit: { headers: { authorization: `Bearer ${token}` } } }, generation)

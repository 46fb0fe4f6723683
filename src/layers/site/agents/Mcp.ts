/** MCP by the official SDK, which is evaluated only once an agent calls. */
import type { CallToolResult, StandardSchemaWithJSON } from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Mcp, type Server, type Tool } from "../../../services/site/agents/Mcp.ts"
import { limits } from "../../../services/site/model/Limits.ts"

const hints = {
  reads: { readOnlyHint: true, openWorldHint: false },
  drafts: { destructiveHint: false, openWorldHint: false },
  fetches: { destructiveHint: false, openWorldHint: true },
  publishes: { destructiveHint: true, openWorldHint: false },
}

const strictly = { onExcessProperty: "error" } as const

/** Effect puts a key's description in an `allOf`, which some models' APIs refuse or ignore. */
const withoutAllOf = (_key: string, node: { readonly allOf?: ReadonlyArray<object> } | null): unknown =>
  Array.isArray(node?.allOf) ? Object.assign({ ...node, allOf: undefined }, ...node.allOf) : node

const standardSchemas = new WeakMap<object, StandardSchemaWithJSON>()

const standardSchemaOf = (input: Tool<unknown>["input"]): StandardSchemaWithJSON => {
  if (!standardSchemas.has(input)) {
    const { schema, definitions: $defs } = Schema.toJsonSchemaDocument(input, strictly)
    const text = JSON.stringify(
      { properties: {}, ...schema, ...(Object.keys($defs).length > 0 && { $defs }) },
      withoutAllOf,
    )
    const json = () => JSON.parse(text)
    const standard = Schema.toStandardSchemaV1(input, { parseOptions: strictly })["~standard"]
    standardSchemas.set(input, { "~standard": { ...standard, jsonSchema: { input: json, output: json } } })
  }
  return standardSchemas.get(input)!
}

const said = (text: string): CallToolResult => ({ content: [{ type: "text", text }] })

const resultOf = <R>(tool: Tool<R>, input: unknown): Effect.Effect<CallToolResult, never, R> =>
  tool.run(input as never).pipe(
    Effect.match({
      onSuccess: (output) => said(JSON.stringify(output)),
      onFailure: ({ message }) => ({ ...said(message), isError: true }),
    }),
    Effect.catchCause((cause) =>
      Effect.as(Effect.logError(cause), {
        ...said("Something went wrong. The site's log has the cause."),
        isError: true,
      }),
    ),
  )

export const layer = Layer.succeed(Mcp, {
  answer: Effect.fnUntraced(function* <R>(request: Request, { instructions, tools }: Server<R>) {
    const { createMcpHandler, McpServer } = yield* Effect.promise(() => import("./mcpLibrary.ts"))
    const run = Effect.runPromiseWith(yield* Effect.context<R>())
    const makeServer = () => {
      const capabilities = { tools: { listChanged: false } }
      const server = new McpServer({ name: "pawl", version: "1" }, { instructions, capabilities })
      for (const tool of tools) {
        const { name, description, input, effect } = tool
        const config = { description, inputSchema: standardSchemaOf(input), annotations: hints[effect] }
        server.registerTool(name, config, (given) => run(resultOf(tool, given)))
      }
      return server
    }
    const handler = createMcpHandler(makeServer, { maxRequestBodySize: limits.requestBytes, maxSubscriptions: 0 })
    const reply = yield* Effect.promise(() => handler.fetch(request))
    // The older generation streams its reply while the tool runs. A Worker may be stopped once its client has gone.
    return new Response(reply.body && (yield* Effect.promise(() => reply.arrayBuffer())), reply)
  }),
})

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"

export const mcpPath = "/mcp"

export interface Tool<R, Input = never> {
  readonly name: string
  readonly description: string
  /** A struct. A key that it does not declare is refused. */
  readonly input: Schema.Codec<unknown, unknown>
  /** Clients use it to decide what to ask a person about first. */
  readonly effect: "reads" | "drafts" | "fetches" | "publishes"
  /** Gives JSON. The agent is told a failure's message. */
  run(input: Input): Effect.Effect<unknown, { readonly message: string }, R>
}

export interface Server<R> {
  readonly instructions: string
  readonly tools: ReadonlyArray<Tool<R>>
}

/** The Model Context Protocol over HTTP, in its present generation and the one before, with no session in either. */
export class Mcp extends Context.Service<
  Mcp,
  { answer<R>(request: Request, server: Server<R>): Effect.Effect<Response, never, R> }
>()("pawl/site/Mcp") {}

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Permission } from "../../../services/site/Access.ts"
import type { Tool } from "../../../services/site/agents/Mcp.ts"
import { type Api, apiClient } from "./client.ts"

interface Declaration<Input, Output, R> extends Pick<Tool<R>, "name" | "description" | "effect"> {
  /** It is offered only to a token that has these. The API checks them again. */
  readonly needs: ReadonlyArray<Permission>
  readonly input: Schema.Codec<Input, unknown>
  readonly output: Schema.Codec<Output, unknown>
  run(api: Api, input: Input): Effect.Effect<NoInfer<Output>, { readonly message: string }, R>
}

export const tool = <Input, Output, R = never>({ output, run, ...declared }: Declaration<Input, Output, R>) => ({
  ...declared,
  run: (input: Input) =>
    apiClient.pipe(
      Effect.flatMap((api) => run(api, input)),
      Effect.flatMap((result) => Effect.orDie(Schema.encodeEffect(output)(result))),
    ),
})

export const described = <S extends Schema.Top>(schema: S, description: string) => schema.annotateKey({ description })

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Entry, Linked, Globals, Themed } from "./PageData.ts"
import type { Theme } from "./Themes.ts"

export class RenderFailed extends Schema.TaggedError<RenderFailed>()("RenderFailed", {
  theme: Schema.String,
  reason: Schema.String,
}) {
  readonly transient = true

  override get message(): string {
    return `The theme "${this.theme}" could not render the page: ${this.reason}`
  }
}

/** Where and in what a page is rendered. */
export interface RenderContext {
  readonly theme: Theme
  readonly globals: Globals
  readonly origin: string
}

/** Deterministic: it uses neither the clock nor randomness. */
export class Renderer extends Context.Service<
  Renderer,
  {
    /** Changes with every release that could render a page differently. */
    readonly fingerprint: string
    /** Fails if any template is malformed, whether or not a page would reach it. */
    parse(context: RenderContext): Effect.Effect<void, RenderFailed>
    page(context: RenderContext, data: Themed): Effect.Effect<string, RenderFailed>
    /** The sanitised HTML of each Markdown, HTML and blocks field, by name. */
    prose(context: RenderContext, entry: Entry, linked: Linked): Effect.Effect<Record<string, string>, RenderFailed>
  }
>()("pawl/site/Renderer") {}

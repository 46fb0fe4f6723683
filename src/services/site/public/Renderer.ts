import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Entry, Linked, Shell, Themed } from "./PageData.ts"
import type { Theme } from "./Themes.ts"

export class RenderFailed extends Schema.TaggedError<RenderFailed>()("RenderFailed", {
  theme: Schema.String,
  reason: Schema.String,
}) {
  readonly transient = true

  override get message(): string {
    return `The theme "${this.theme}" could not draw the page: ${this.reason}`
  }
}

/** Where and in what a page is drawn. */
export interface Stage {
  readonly theme: Theme
  readonly shell: Shell
  readonly origin: string
}

/** Gives the same bytes for the same arguments: it reads no clock and no chance. */
export class Renderer extends Context.Service<
  Renderer,
  {
    /** Changes with every release that could draw a page differently. */
    readonly fingerprint: string
    /** Fails if any template is malformed, whether or not a page would reach it. */
    parse(stage: Stage): Effect.Effect<void, RenderFailed>
    page(stage: Stage, material: Themed): Effect.Effect<string, RenderFailed>
    /** The sanitised HTML of each Markdown, HTML and blocks field, by name. */
    prose(stage: Stage, entry: Entry, linked: Linked): Effect.Effect<Record<string, string>, RenderFailed>
  }
>()("pawl/site/Renderer") {}

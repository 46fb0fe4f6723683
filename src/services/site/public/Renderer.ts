import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Answer, Question } from "./Answers.ts"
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

/** Answers to a template's questions, each under `keyOf` its question. */
export type KnownAnswers = ReadonlyMap<string, Answer>

export const keyOf = (question: Question): string => JSON.stringify(question)

export interface Rendered {
  /** All that its templates asked. */
  readonly questions: ReadonlyArray<Question>
  /** Undefined if one of those had no answer yet. */
  readonly html: string | undefined
}

/** Deterministic: it uses neither the clock nor randomness. */
export class Renderer extends Context.Service<
  Renderer,
  {
    /** Changes with every release that could render a page differently. */
    readonly fingerprint: string
    /** Fails if any template is malformed, whether or not a page would reach it. */
    parse(context: RenderContext): Effect.Effect<void, RenderFailed>
    page(context: RenderContext, data: Themed, answers: KnownAnswers): Effect.Effect<Rendered, RenderFailed>
    /** The sanitised HTML of each Markdown, HTML and blocks field, by name. */
    prose(context: RenderContext, entry: Entry, linked: Linked): Effect.Effect<Record<string, string>, RenderFailed>
    /** A label or a word of the theme, in the language of the context's globals. */
    translate(context: RenderContext, english: string): Effect.Effect<string>
  }
>()("pawl/site/Renderer") {}

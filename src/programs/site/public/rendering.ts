/**
 * Rendering in a theme. A template's queries are not run as it meets them: a pass collects them, one batch answers them
 * all, and the next pass has the answers. So a page costs one more round trip for each query that depends on another.
 */
import * as Effect from "effect/Effect"
import { withinSite } from "../../../lib/site/Paths.ts"
import { withoutLinks } from "../../../services/site/model/Navigation.ts"
import type { Answer, Question, Reads } from "../../../services/site/public/Answers.ts"
import type { Globals, Themed } from "../../../services/site/public/PageData.ts"
import { Published, type ReadError } from "../../../services/site/public/Published.ts"
import {
  keyOf,
  type KnownAnswers,
  type RenderContext,
  type Rendered,
  Renderer,
  RenderFailed,
} from "../../../services/site/public/Renderer.ts"
import { defaultThemeId, Themes } from "../../../services/site/public/Themes.ts"

/** Without the links to what is not live. A link to another site is neither left out nor translated. */
export const withVisibleMenus = (globals: Globals, fallbackOrigin: string): Globals => {
  const isOwn = (url: string): boolean => withinSite(url, [globals.settings.origin, fallbackOrigin]).startsWith("/")
  const isWithdrawn = (url: string): boolean => globals.withdrawnLinks.has(url) && isOwn(url)
  return {
    ...globals,
    menus: new Map(Array.from(globals.menus, ([id, menu]) => [id, withoutLinks(menu, isWithdrawn)])),
    translatedLinks: new Map(globals.translatedLinks.entries().filter(([url]) => isOwn(url))),
  }
}

export const renderContextOf = Effect.fnUntraced(function* (
  globals: Globals,
  fallbackOrigin: string,
  themeId = globals.settings.theme,
) {
  return {
    globals: withVisibleMenus(globals, fallbackOrigin),
    theme: yield* (yield* Themes).load(themeId, globals.packages),
    origin: globals.settings.origin || fallbackOrigin,
  }
})

/**
 * What the site's theme cannot render is rendered in the default theme, which a visitor prefers to an error. `render` is
 * given no id for the site's theme.
 */
export const orInDefaultTheme = <A, E, R>(render: (themeId?: string) => Effect.Effect<A, E | RenderFailed, R>) =>
  Effect.catch(render(), (error) =>
    error instanceof RenderFailed && error.theme !== defaultThemeId
      ? Effect.andThen(Effect.logError(error.message), render(defaultThemeId))
      : Effect.fail(error),
  )

export interface Source {
  readonly globals: Globals
  readonly data: Themed
  readonly answers?: ReadonlyArray<Answer>
  readonly known?: KnownAnswers
}

const maxPasses = 6

const readsOf = (answers: ReadonlyArray<Answer>): Reads => ({
  keys: [...new Set(answers.flatMap(({ reads }) => reads.keys))].toSorted(),
  stamp: Math.max(0, ...answers.map(({ reads }) => reads.stamp)),
})

/** `answering` gives the source again with the answers, all from one state of the site, or undefined if it is gone. */
export const renderInPasses = Effect.fnUntraced(function* <S extends Source, E, R>(
  first: S,
  contextOf: (globals: Globals) => Effect.Effect<RenderContext, E, R>,
  answering: (source: S, questions: ReadonlyArray<Question>) => Effect.Effect<S | undefined, ReadError>,
) {
  const renderer = yield* Renderer
  let [source, known]: [S | undefined, KnownAnswers] = [first, first.known ?? new Map()]
  for (let passes = 1; source !== undefined; passes++) {
    const context: RenderContext = yield* contextOf(source.globals)
    const { html, questions }: Rendered = yield* renderer.page(context, source.data, known)
    if (html !== undefined) {
      const used = questions.map((question) => known.get(keyOf(question))!)
      for (const { refusal } of used)
        if (refusal)
          yield* Effect.logWarning(`A query of the theme "${context.theme.id}" was refused. ${refusal.message}`)
      return { source, html, reads: readsOf(used) }
    }
    if (passes === maxPasses) {
      return yield* new RenderFailed({
        theme: context.theme.id,
        reason: `More than ${maxPasses - 1} queries each wait for the one before`,
      })
    }
    source = yield* answering(source, questions)
    const answers = source?.answers ?? []
    known = new Map(answers.map((answer, index) => [keyOf(questions[index]!), answer]))
  }
  return undefined
})

/** For a page that is not stored, and so need not say what it read. */
export const renderUnstored = Effect.fnUntraced(function* (context: RenderContext, data: Themed) {
  const published = yield* Published
  const rendered = yield* renderInPasses<Source, never, never>(
    { globals: context.globals, data },
    () => Effect.succeed(context),
    (source, questions) => Effect.map(published.ask(questions), ({ answers }) => ({ ...source, answers })),
  )
  return rendered!.html
})

export const renderThemed = (globals: Globals, data: Themed, origin: string) =>
  orInDefaultTheme((themeId) =>
    Effect.flatMap(renderContextOf(globals, origin, themeId), (context) => renderUnstored(context, data)),
  )

export const renderWithFallback = <A>(
  globals: Globals,
  origin: string,
  render: (renderer: Renderer["Service"], context: RenderContext) => Effect.Effect<A, RenderFailed>,
) =>
  orInDefaultTheme((themeId) =>
    Effect.flatMap(renderContextOf(globals, origin, themeId), (context) =>
      Renderer.use((renderer) => render(renderer, context)),
    ),
  )

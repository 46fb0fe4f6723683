import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Layer from "effect/Layer"
import manifest from "../../../../package.json" with { type: "json" }
import { messageOf } from "../../../lib/platform/ErrorMessage.ts"
import { Renderer, RenderFailed, type RenderContext } from "../../../services/site/public/Renderer.ts"

type Pages = typeof import("./Pages.ts")

/** Raise it when a change to the code renders pages differently, and every stored page is rendered again. */
export const revision = 5

// A request that is answered from a stored page never evaluates Markdown, Liquid or the sanitiser.
const rendering = <A>({ theme }: RenderContext, render: (pages: Pages) => Promise<A>): Effect.Effect<A, RenderFailed> =>
  Effect.tryPromise({
    try: () => import("./Pages.ts").then(render),
    catch: (cause) => new RenderFailed({ theme: theme.id, reason: messageOf(cause) }),
  })

export const layer: Layer.Layer<Renderer> = Layer.sync(Renderer, () => ({
  fingerprint: Fnv1a.hash32(JSON.stringify([revision, manifest.version, manifest.dependencies])).toString(36),
  parse: (context) => rendering(context, async (pages) => pages.parseTemplates(context.theme)),
  page: (context, data, answers) => rendering(context, (pages) => pages.page(context, data, answers)),
  prose: (context, entry, linked) => rendering(context, (pages) => pages.prose(context, entry, linked)),
  translate: ({ theme, globals }, english) =>
    Effect.promise(async () => (await import("./Words.ts")).translatorFor(theme, globals.settings)(english)),
}))

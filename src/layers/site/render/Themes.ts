import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Layer from "effect/Layer"
import { files as defaultFiles } from "../../../../themes/default/files.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Package } from "../../../services/site/model/Package.ts"
import { blockPath, blockStylesName, PackageFiles, textOf } from "../../../services/site/packages/PackageFiles.ts"
import { assetsPath, defaultThemeId, laidOver, type Theme, Themes } from "../../../services/site/public/Themes.ts"

/** An upgraded package's old assets are served this long, since cached pages may still link to them. */
const formerAssetsKeptMs = 60 * 60_000
const versionsSearched = 20

const make = Effect.gen(function* () {
  const [entities, packageFiles] = [yield* Entities, yield* PackageFiles]
  const fingerprint = Fnv1a.hash32(Object.entries(defaultFiles).flat().join("\0")).toString(36)
  const standard: Theme = { id: defaultThemeId, fingerprint, files: new Map(Object.entries(defaultFiles)) }
  const fingerprintOf = ({ digest }: Package): string => `${digest.slice(0, 16)}-${fingerprint}`

  const open = (installed: Package) =>
    Effect.catchTag(packageFiles.open(installed), "PackageRefused", ({ message }) =>
      Effect.as(Effect.logError(message), undefined),
    )

  const compose = Effect.fnUntraced(function* (theme: Package | undefined, plugins: ReadonlyArray<Package>) {
    const files = new Map(standard.files)
    const pluginBlocks = new Map<string, string | undefined>()
    for (const plugin of plugins) {
      const own = yield* open(plugin)
      const styles = own?.has(`assets/${blockStylesName}`)
        ? assetsPath({ id: plugin.manifest.id, fingerprint: fingerprintOf(plugin) }) + blockStylesName
        : undefined
      for (const { type } of plugin.manifest.blocks) {
        files.set(blockPath(type), textOf(own?.get(blockPath(type))))
        pluginBlocks.set(type, styles)
      }
    }
    const base: Theme = { ...standard, files, pluginBlocks }
    const own = theme && (yield* open(theme))
    return theme && own ? laidOver(base, { id: theme.manifest.id, fingerprint: fingerprintOf(theme) }, own) : base
  })

  // A theme's parsed templates live as long as its object does.
  let last: { readonly made: string; readonly theme: Theme } | undefined

  return Themes.of({
    fingerprint,
    load: Effect.fnUntraced(function* (id, packages = new Map<string, Package>()) {
      const theme = packages.get(id)?.manifest.kind === "theme" ? packages.get(id) : undefined
      const plugins = [...packages.values()].filter(({ enabled, manifest }) => enabled && manifest.blocks.length > 0)
      if (theme === undefined && plugins.length === 0) return standard
      const made = [theme, ...plugins].map((installed) => installed?.archive).join()
      if (last?.made === made) return last.theme
      const composed = yield* compose(theme, plugins)
      last = { made, theme: composed }
      return composed
    }),
    asset: Effect.fnUntraced(function* (id, wanted, name) {
      const path = `assets/${name}`
      if (id === defaultThemeId) return { file: standard.files.get(path), current: wanted === fingerprint }
      const since = (yield* Clock.currentTimeMillis) - formerAssetsKeptMs
      const versions = yield* entities.history("package", id, { limit: versionsSearched })
      const recent = versions.flatMap(({ state }, n) =>
        state && (versions[n - 1]?.at ?? Infinity) > since ? state : [],
      )
      const installed = recent.find(({ digest }) => wanted.startsWith(digest.slice(0, 16))) ?? recent[0]
      const own = installed && (yield* open(installed))
      return {
        file: own?.get(path) ?? standard.files.get(path),
        current: installed !== undefined && own !== undefined && fingerprintOf(installed) === wanted,
      }
    }),
  })
})

export const layer: Layer.Layer<Themes, never, Entities | PackageFiles> = Layer.effect(Themes, make)

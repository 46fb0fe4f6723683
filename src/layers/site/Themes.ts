import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Layer from "effect/Layer"
import { files } from "../../../themes/default/files.ts"
import { defaultThemeId, type Theme, Themes } from "../../services/site/public/Themes.ts"

export const layer: Layer.Layer<Themes> = Layer.sync(Themes, () => {
  const fingerprint = Fnv1a.hash32(Object.entries(files).flat().join("\0")).toString(36)
  const theme: Theme = { id: defaultThemeId, fingerprint, files: new Map(Object.entries(files)) }
  return { fingerprint, load: () => Effect.succeed(theme) }
})

/** The packages that come with Pawl are built into the Worker, so each of their files is imported. */
import blocksStyles from "../../../../plugins/blocks/assets/blocks.css"
import callout from "../../../../plugins/blocks/blocks/callout.liquid"
import embed from "../../../../plugins/blocks/blocks/embed.liquid"
import gallery from "../../../../plugins/blocks/blocks/gallery.liquid"
import blocksManifest from "../../../../plugins/blocks/pawl-package.jsonc"
import webhooksManifest from "../../../../plugins/webhooks/pawl-package.jsonc"
// oxlint-disable-next-line import/default -- It imports as text.
import webhooksCode from "../../../../plugins/webhooks/webhooks.plugin.js"
import gazetteIcon from "../../../../themes/gazette/assets/icon.svg"
import gazetteStyles from "../../../../themes/gazette/assets/site.css"
import gazetteDocument from "../../../../themes/gazette/document.liquid"
import gazetteHome from "../../../../themes/gazette/home.liquid"
import gazetteListing from "../../../../themes/gazette/listing.liquid"
import gazetteManifest from "../../../../themes/gazette/pawl-package.jsonc"
import { type Files, manifestPath } from "../../../services/site/packages/PackageFiles.ts"

const filesOf = (texts: Record<string, string>): Files =>
  new Map(Object.entries(texts).map(([path, text]) => [path, new TextEncoder().encode(text)]))

export const shipped: ReadonlyMap<string, Files> = new Map(
  Object.entries({
    gazette: filesOf({
      [manifestPath]: gazetteManifest,
      "assets/icon.svg": gazetteIcon,
      "assets/site.css": gazetteStyles,
      "document.liquid": gazetteDocument,
      "home.liquid": gazetteHome,
      "listing.liquid": gazetteListing,
    }),
    blocks: filesOf({
      [manifestPath]: blocksManifest,
      "assets/blocks.css": blocksStyles,
      "blocks/callout.liquid": callout,
      "blocks/embed.liquid": embed,
      "blocks/gallery.liquid": gallery,
    }),
    webhooks: filesOf({ [manifestPath]: webhooksManifest, "webhooks.plugin.js": webhooksCode }),
  }),
)

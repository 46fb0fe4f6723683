/** Sorts a post's custom fields into its own values, plugins' settings, and WordPress's bookkeeping. */
import type * as Schema from "effect/Schema"
import { structured } from "./Php.ts"
import { isSeoField } from "./Seo.ts"

/** What is read elsewhere, or only served the old site's editors and caches. */
const bookkeeping =
  /^(?:footnotes$|_(?:edit_|wp_|thumbnail_id$|pingme$|encloseme$|oembed_|wpml_|icl_|pll_|expiration-date|publicize|wpas_|last_editor|rest_api|dp_original)|(?:_yoast_wpseo|rank_math)_.*(?:score|linkdex|focus|keyword|reading-time|primary_|wordproof|processed|analytic|cornerstone|pillar|image.id$|og_content_image)|akismet_|classic-editor-remember$)/

/** Widely used plugins and themes that do not begin their fields' names with an underscore, as most do. */
const pluginSetting =
  /^(?:rank_math|jetpack|wpdc|discourse|activitypub|dsq|ast|astra|site-(?:sidebar|content|post)|theme-transparent|ocean|vcv|sharing_disabled|switch_like|timeline_notification|publicize|enclosure|wp-smpro|optml|ao_post|geo_public|total_sales)(?![a-z])/

/** Advanced Custom Fields keeps a picture or a file as the id of its attachment. `download_count` is only a number. */
const namesFile =
  /(?:image|img|photo|picture|logo|icon|thumb(?:nail)?|cover|banner|avatar|(?<!pro)file|pdf|attachment|download)(?:[_-]?(?:id|\d+))?$/i

const valueOf = (written: string): Schema.Json =>
  (structured(written) as Schema.Json | undefined) ??
  (/^-?\d{1,15}(?:\.\d+)?$/.test(written) && String(Number(written)) === written ? Number(written) : written)

export const customFields = (
  fields: ReadonlyMap<string, ReadonlyArray<string>>,
  /** A plugin that adds a post type keeps its posts' values, such as a price, in hidden fields. */
  takesHidden: boolean,
  /** The link to the attachment with this id. */
  fileOf: (id: string) => string | undefined,
): { readonly custom: Record<string, Schema.Json>; readonly settings: Array<string> } => {
  const custom = new Map<string, Schema.Json>()
  const settings: Array<string> = []
  for (const [name, values] of fields) {
    const [first = ""] = values
    // Advanced Custom Fields also keeps the id of each field's definition.
    const isDefinition = name.startsWith("_") && /^field_\w+$/.test(first)
    if (bookkeeping.test(name) || isSeoField(name) || isDefinition) continue
    const own = name.replace(/^_+/, "")
    const isHidden = own !== name && (!takesHidden || fields.has(own) || /^(?:yoast|elementor)/.test(own))
    if (isHidden || pluginSetting.test(name)) settings.push(name)
    else if (new Set(values).size > 1) custom.set(own, values)
    else custom.set(own, (namesFile.test(name) ? fileOf(first) : undefined) ?? valueOf(first))
  }
  return { custom: Object.fromEntries(custom), settings }
}

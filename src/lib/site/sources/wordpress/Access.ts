/** What in an export suggests that WordPress showed a post, or a part of it, to some readers only. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { readArguments } from "../markdown/Shortcodes.ts"
import { isSwitchedOn, mayRestrict, restricts, soundsRestricting } from "../Restrictions.ts"
import { isKnownShortcode } from "./Body.ts"
import { children, type Node, text } from "./Wxr.ts"

/** The values in an array as PHP serializes it, where keys and values alternate. */
const serializedValues = (value: string): Array<string> =>
  [...value.matchAll(/s:\d+:"([^]*?)";|[ibd]:([^;]*);|N;|[aO]:\d+:[^{]*\{/g)].flatMap(([, string, scalar], index) =>
    index % 2 === 0 ? (string ?? scalar ?? "") : [],
  )

/** Search-engine and sharing plugins, WooCommerce's mark on a post that is open to all, and WordPress's own. */
const harmlessKey = /^_?(?:yoast|rank_math|aioseo|seopress|oembed|publicize|wpas|edit_|wp_|wc_memberships_force_public)/

const isRestrictingField = (key: string, value: string): boolean => {
  // Advanced Custom Fields keeps the id of each field's definition beside its value.
  if (harmlessKey.test(key) || /^field_\w+$/.test(value)) return false
  // Elementor keeps its widgets' settings here, and the text of all of them in the post.
  if (key === "_elementor_data")
    return /"\w*(?:display_conditions|visibility|restrict)\w*":(?:"(?:yes|\[\{)|\[[^\]])/.test(value)
  if (/^_?groups-read/.test(key)) return isSwitchedOn(value)
  if (!/^a:\d+:\{/.test(value)) return restricts(key, value)
  return soundsRestricting(key) && isSwitchedOn(serializedValues(value))
}

/** The names of a post's, a term's or a menu item's custom fields that may restrict it. */
export const restrictingFields = (node: Node): Array<string> =>
  [...children(node, "wp:postmeta"), ...children(node, "wp:termmeta")].flatMap((row) => {
    const [key, value] = [text(row, "wp:meta_key"), text(row, "wp:meta_value")]
    if (!isRestrictingField(key, value)) return []
    // Posts for all subscribers and posts for paying ones are then different groups.
    return /access|role|level|status|visibility/.test(key) && /^[a-z_-]{4,30}$/.test(value) ? `${key} (${value})` : key
  })

const ruleTypes =
  /^(?:memberpress(?:rule|product)|wc_membership_plan|pms-subscription|llms_membership|wpmem_product|restriction|wlm\w+)$/
const accountPage =
  /\[((?:pmpro|mepr|swpm|wlm|ihc|arm|pms|wpmem)[_-](?:account|levels|checkout|select-level|regist|membership-regist|setup)[\w-]*)/

/** Several membership plugins keep their rules in tables of their own, which an export leaves out. */
export const membershipPlugin = (item: Node): string | undefined => {
  const type = text(item, "wp:post_type")
  if (ruleTypes.test(type)) return type
  return type === "page" ? accountPage.exec(text(item, "content:encoded"))?.[1] : undefined
}

const blockComment = /<!--\s+(\/?)wp:([a-z][\w/-]*)\s+(\{(?:(?!-->|<!--)[^])*?\}\s+)?(\/?)-->/g

/** The settings whose names and values suggest a restriction, at any depth. */
const restrictingSetting = (settings: unknown, depth = 0): string | undefined => {
  if (!Predicate.isObject(settings) || depth > 3) return undefined
  for (const [name, value] of Object.entries(settings)) {
    // WordPress's own setting is false for a hidden block. The plugin of the same name writes an object of rules.
    if (name === "blockVisibility") {
      const isOnlyByScreen = Predicate.isObject(value) && Object.keys(value).every((key) => key === "viewport")
      if (value === false || (Predicate.isObject(value) && !isOnlyByScreen && isSwitchedOn(value))) return name
    } else if (name === "editorskit" || name === "contentControls") {
      if (/"(?:loggedin|loggedout|devices)":false|"logic":"[^"]|"enabled":true/.test(JSON.stringify(value))) return name
    } else if (name !== "style" && name !== "query") {
      const found = restricts(name, value) ? name : restrictingSetting(value, depth + 1)
      if (found !== undefined) return found
    }
  }
  return undefined
}

export const blockHolds = (content: string): Set<string> => {
  const holds = new Set<string>()
  const open: Array<string> = []
  const check = (name: string, enclosesBlocks: boolean) => {
    // The blocks of WordPress itself have no namespace. A plugin's namespace says nothing of a block's layout.
    const [namespace = "", own] = name.split("/")
    if (own === undefined || namespace.startsWith("core")) return
    if (soundsRestricting(namespace) || mayRestrict(own, {}, enclosesBlocks))
      holds.add(`Its block ${namespace === "premium-content" ? namespace : name} may restrict who reads it.`)
  }
  for (const [, closes, name = "", json, isEmpty] of content.matchAll(blockComment)) {
    if (closes) {
      open.pop()
      continue
    }
    check(name, false)
    check(open.at(-1) ?? "", true)
    const setting = json && restrictingSetting(Result.getOrUndefined(Result.try((): unknown => JSON.parse(json))))
    if (setting && !isEmpty) holds.add(`One of its blocks has the setting ${setting}, which may hide it.`)
    if (!isEmpty) open.push(name)
  }
  return holds
}

// Doubled brackets are how a writer shows a shortcode.
const shortcode = /(?<!\[)\[([a-zA-Z][\w-]*)((?:[\s=/][^[\]]{0,2000})?)\]/g
const code = /<(pre|code)[\s>][^]*?(?:<\/\1>|$)|\[(code|sourcecode)[\s\]][^]*?(?:\[\/\2\]|$)/g

export const shortcodeHolds = (content: string): Array<string> => {
  if (!content.includes("[")) return []
  const closed = new Set(content.matchAll(/\[\/([\w-]+)\]/g).map(([, name]) => name))
  const inProse = content
    .replace(code, "")
    .matchAll(shortcode)
    .filter(([, name = "", rest = ""]) => {
      if (closed.has(name)) return !isKnownShortcode(name) && mayRestrict(name, readArguments(rest), true)
      // "[members agreed]" and "[Private]" are prose.
      return (/[_=]/.test(name + rest) || (rest === "" && /^[a-z]/.test(name))) && soundsRestricting(name)
    })
  // WordPress runs shortcodes inside code too, but other brackets are common there.
  const anywhere = content.matchAll(shortcode).filter(([, name = ""]) => closed.has(name) && soundsRestricting(name))
  return [...inProse, ...anywhere].map(([, name]) => `Its shortcode [${name}] may restrict who reads it.`)
}

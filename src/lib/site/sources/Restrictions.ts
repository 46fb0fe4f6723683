/**
 * No list of plugins and themes could be complete, but they name their settings in much the same words. These rules
 * match those words, in front matter, custom fields, blocks and shortcodes alike.
 */
import * as Predicate from "effect/Predicate"

const anyOf = (words: string): RegExp => new RegExp(` (?:${words.trim().split(/\s+/).join("|")}) `)

/** `_rcpUser-level2` is " rcp user level ". */
const wordsOf = (name: string): string =>
  ` ${name
    .slice(0, 200)
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")} `

// The second line has the prefixes of WordPress's membership plugins.
const aboutReaders = anyOf(`
  \\w*(?:paywall|restrict|member|subscriber|password|encrypt|logged|patreon|protect)\\w* private\\w* secrets? confidential
  rcp mepr pmpro\\w* pms swpm wlm\\w* wpmem ihc arm armember ppwp? aam leaky issuem laterpay memberful steady
  paid premium\\w* vip subscription.(?:levels?|plans?|required|ids?) patrons? gated? embargo\\w* unlist\\w* unpublished authenticated capabilit\\w+ permissions?`)

const aboutHiding = anyOf(`
  hide hidden\\w* hide(?:block|post|page|text|content) invisible visibility excluded? ignored? draft wip internal (?:un)?lock(?:ed|er)
  access audiences? roles? tiers? login auth conditions? conditional staff todo only(?=\\s*$)`)

/** To hide one of these, or to hide something on one kind of screen, keeps no text from a reader. */
const pageParts = anyOf(`
  (?:sub)?title heading meta toc sidebar header footer hero image thumbnail cover featured comments? authors? dates? time
  share sharing social breadcrumbs? nav navigation menu pagination sitemap search rss feed related ads? banner summary
  description excerpt tags? categor(?:y|ies) label icons? buttons? links? url colou?r style overflow border section
  arrows? dots controls empty caption count mobile phone tablet desktop viewport responsive xs sm md lg xl aria edit`)

export const soundsRestricting = (name: string): boolean => {
  const words = wordsOf(name)
  return aboutReaders.test(words) || (aboutHiding.test(words) && !pageParts.test(words))
}

const open =
  /^(?:|0|-1|false|no|n|off|none|null|public|open|free|all|any(?:one|body)?|every(?:one|body)|default|inherit|show|visible)$/i

/** Plugins save their settings with every post, so most are there and switched off. */
export const isSwitchedOn = (value: unknown): boolean => {
  if (Array.isArray(value)) return value.some(isSwitchedOn)
  if (Predicate.isObject(value) && !(value instanceof Date)) return Object.values(value).some(isSwitchedOn)
  return value !== undefined && !open.test(String(value as string).trim())
}

const showing = /^ +(?:is )?(?:visible|public|listed|live|ready|enabled|active|show|display|(?:dg )?publish(?:ed)?) +$/
const disabling = /^ +(?:is )?disabled?(?: element)? +$/
const state = / (?:status|state|stage|workflow) +$/
const unpublishedState = /^(?:draft|private|hidden|internal|secret|unlisted|unpublished|wip|pending|(?:in.)?review)$/i

/** Whether a setting with this value may keep a text from some readers. */
export const restricts = (name: string, value: unknown): boolean => {
  const words = wordsOf(name)
  const text = Predicate.isObject(value) || Array.isArray(value) ? "" : String(value as string).trim()
  if (showing.test(words)) return /^(?:false|no|off|0)$/i.test(text)
  if (state.test(words) && unpublishedState.test(text)) return true
  return (soundsRestricting(name) || disabling.test(words)) && isSwitchedOn(value)
}

const conditionWords = anyOf("if unless when only")

const layoutWords = anyOf(`
  \\w*(?:row|col|column|grid|box|tab|note|quote|code|card|image|gallery|table|list|text|button|slide|chart)s? \\w*highlight\\w*
  section container wrap(?:per)? group inner \\w*layout flex cent(?:er|re) align left right half third fourth fifth sixth
  alert notice callout admonition warning caution danger important info tip hint aside banner panel lead badge label
  details summary accordions? toggle collapse collapsible expand spoiler faq steps? timeline item carousel slider cover hero
  fig(?:ure)? img picture caption video audio embed map icon link url btn cta blurb testimonials? heading title divider dropcap
  math katex latex tex mermaid diagram html rawhtml raw unsafe markdown md mark kbd abbr cite ref references sub sup small big colou?r span div
  b i u em strong php js javascript css sql bash python java xml file filetree tree terminal console example fragment tooltip form`)

/** Whether the name of something that encloses text says that it only arranges or styles that text. */
const isLayout = (name: string): boolean => layoutWords.test(wordsOf(name)) && !conditionWords.test(wordsOf(name))

/** For a shortcode, block or component that is not known. One that encloses text decides whether that text is shown. */
export const mayRestrict = (name: string, settings: object, enclosesText: boolean): boolean =>
  soundsRestricting(name) ||
  Object.entries(settings).some(([key, value]) => restricts(key, value)) ||
  (enclosesText && !isLayout(name))

const container =
  /<(?:div|p|span|section|article|aside|details|ul|ol|li|table|tr|td|blockquote|figure|h\d|a)\s([^<>]{6,2000})>(?!\s*<\/)/gi

/** Pages here drop the attribute and the style that hid it. Ghost hides its sign-up form until a script has run. */
export const hiddenHtml = (html: string): Array<string> => {
  const isHidden = (attributes: string) =>
    (/(?:^|\s)hidden(?:[\s=]|$)/i.test(attributes.replace(/"[^"]*"|'[^']*'/g, "")) ||
      /display:\s*none|visibility:\s*hidden/i.test(attributes)) &&
    !attributes.includes("data-lexical-signup-form")
  return /hidden|display:\s*none/i.test(html) &&
    html.matchAll(container).some(([, attributes = ""]) => isHidden(attributes))
    ? ["It has HTML that was hidden there, and would show here."]
    : []
}

export const expiryNote = (when: string): string =>
  `It was set to expire, and here it stays until someone unpublishes it: ${when}`

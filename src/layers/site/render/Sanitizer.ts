/** All of a document's HTML passes through here before it becomes part of a page. */
import sanitizeHtml from "sanitize-html"
import { players } from "../../../lib/site/markup/Players.ts"
import { publicMedia } from "../../../lib/site/public/Summaries.ts"
import { mediaIdsIn } from "../../../services/site/model/Ids.ts"
import type { Linked } from "../../../services/site/public/PageData.ts"

const length = [/^(?:\d+(?:\.\d+)?(?:px|%|r?em)|auto)$/]

const rules = {
  allowedTags: [
    ...sanitizeHtml.defaults.allowedTags.filter((tag) => tag !== "main"),
    ..."img picture source video audio track iframe details summary del ins input".split(" "),
    ..."acronym big center strike tt".split(" "),
  ],
  allowedAttributes: {
    "*": ["id", "class", "title", "lang", "dir", "style", "align", "role", "aria-label", "aria-hidden"],
    a: ["href", "name", "rel", "target"],
    img: ["src", "srcset", "sizes", "alt", "width", "height", "loading"],
    source: ["src", "srcset", "sizes", "type", "media"],
    video: ["src", "poster", "width", "height", "controls", "loop", "muted", "playsinline", "preload"],
    audio: ["src", "controls", "loop", "preload"],
    track: ["src", "kind", "srclang", "label", "default"],
    iframe: ["src", "width", "height", "allowfullscreen", "loading", "sandbox"],
    input: ["type", "checked", "disabled"],
    pre: ["tabindex"],
    table: ["tabindex"],
    ol: ["start", "reversed", "type"],
    li: ["value"],
    td: ["colspan", "rowspan"],
    th: ["colspan", "rowspan", "scope"],
    col: ["span"],
    details: ["open"],
    time: ["datetime"],
    blockquote: ["cite"],
    q: ["cite"],
  },
  // No colours: those that suit one scheme are unreadable in the other.
  allowedStyles: {
    "*": {
      "text-align": [/^(?:left|right|center|justify|start|end)$/],
      "text-decoration": [/^(?:underline|line-through)$/],
      "font-style": [/^italic$/],
      "font-weight": [/^(?:bold|[1-9]00)$/],
      float: [/^(?:left|right)$/],
      width: length,
      "max-width": length,
      "flex-basis": length,
      "padding-left": length,
    },
  },
  allowedSchemes: ["http", "https", "mailto", "tel", "ftp"],
  allowedSchemesByTag: { img: ["http", "https", "data"] },
  allowedSchemesAppliedToAttributes: ["href", "src", "cite", "poster"],
  allowedIframeHostnames: [...players],
  nonTextTags: ["script", "style", "textarea", "option", "xmp", "template", "svg", "title"],
  exclusiveFilter: ({ tag, attribs }) => tag === "input" && attribs.type !== "checkbox",
} satisfies sanitizeHtml.IOptions

const input: sanitizeHtml.Transformer = (tagName, attribs) => ({
  tagName,
  attribs: { "aria-label": "Done", ...attribs, disabled: "disabled" },
})

// Makes an element that scrolls sideways focusable, so that it can be scrolled by keyboard.
const scrolling: sanitizeHtml.Transformer = (tagName, attribs) => ({ tagName, attribs: { ...attribs, tabindex: "0" } })

const iframe = (tagName: string, attribs: sanitizeHtml.Attributes): sanitizeHtml.Tag => {
  const url = URL.parse((attribs.src ?? "").replace(/^(?:http:)?\/\//, "https://"))
  if (url?.protocol !== "https:") return { tagName: "span", attribs: {} }
  if (!players.includes(url.hostname))
    return { tagName: "a", attribs: { href: url.href }, text: attribs.title || url.href }
  const sandbox = "allow-scripts allow-same-origin allow-popups allow-presentation"
  return { tagName, attribs: { title: url.hostname, ...attribs, src: url.href, loading: "lazy", sandbox } }
}

const columnWidth = 736

/** Limited, because a `srcset` is many times as long as the tag that it is added to. */
const maxSrcsets = 2_000

const libraryImage = (linked: Linked): sanitizeHtml.Transformer => {
  let srcsets = 0
  return (tagName, given) => {
    const { src = "", width, height } = given
    const media = src.startsWith("/media/") ? publicMedia(mediaIdsIn(src)[0], linked) : undefined
    const attribs: sanitizeHtml.Attributes = { loading: "lazy", ...given, alt: given.alt || (media?.alt ?? "") }
    if (media?.width && media.height && width === undefined && height === undefined) {
      Object.assign(attribs, { width: String(media.width), height: String(media.height) })
    }
    if (media?.srcset && srcsets++ < maxSrcsets) {
      const shown = Math.min(Number(attribs.width) || columnWidth, columnWidth)
      Object.assign(attribs, { srcset: media.srcset, sizes: `(max-width: ${shown}px) 100vw, ${shown}px` })
    }
    return { tagName, attribs }
  }
}

/** Photos from the library also gain their sizes and alt text. */
export const sanitize = (html: string, linked: Linked): string =>
  sanitizeHtml(html, {
    ...rules,
    transformTags: { input, iframe, pre: scrolling, table: scrolling, img: libraryImage(linked) },
  })

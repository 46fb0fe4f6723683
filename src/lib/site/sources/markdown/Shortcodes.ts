/** The template tags that generators allow in Markdown. Those with a plain meaning become Markdown. */
import { escapeText } from "../../markup/Escaping.ts"
import { playerFor } from "../../markup/Players.ts"
import { encodeLink, outsideCode } from "../Links.ts"

/** `name="value"` pairs by name, and bare values by position. */
export const readArguments = (text: string): Readonly<Record<string, string | undefined>> => {
  let position = 0
  return Object.fromEntries(
    [...text.matchAll(/(?:([\w-]{1,40})\s*=\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"',]+))/g)].map(([, name, ...values]) => [
      name?.toLowerCase() ?? position++,
      values.find((value) => value !== undefined),
    ]),
  )
}

const watchAt: Readonly<Record<string, string>> = {
  youtube: "https://www.youtube.com/watch?v=",
  vimeo: "https://vimeo.com/",
}

/** `@/` leads a link to a content file, as in Zola. */
const expand = (name: string, rest: string): string | undefined => {
  const given = readArguments(rest)
  const first = given[0] ?? given.path ?? given.id
  if (name === "figure" && given.src !== undefined) {
    const caption = given.caption ?? given.title
    const image = `<img src="${encodeLink(given.src)}" alt="${escapeText(given.alt ?? "")}">`
    return `<figure>${image}${caption === undefined ? "" : `<figcaption>${escapeText(caption)}</figcaption>`}</figure>`
  }
  if (first === undefined) return undefined
  if (["ref", "relref", "post_url", "link"].includes(name))
    return first.startsWith("#") ? first : `@/${encodeLink(first)}`
  return Object.hasOwn(watchAt, name) ? playerFor(watchAt[name] + first) : undefined
}

const highlighted =
  /^[ \t]*(?:\{%-?|\{\{<)\s*(?:highlight\s+"?([\w+#-]+)|(?:end|\/\s*)highlight)[^\n}]*(?:%\}|>\}\})[ \t]*$/gm
const tag =
  /\{\{[<%]\s*(\w[\w/-]*)([^{}]{0,2000}?)[>%]\}\}|\{%-?\s*(\w+)([^{}]{0,2000}?)-?%\}|\{\{\s*(\w+)\(([^{}]{0,2000})\)\s*\}\}/g
const siteRoot =
  /\{\{\s*site\.(?:base)?url\s*\}\}|\{\{\s*["']([^"'\n]*)["']\s*\|\s*(?:(?:relative_|absolute_)?url|prepend:\s*site\.baseurl)\s*\}\}/g

export const expandShortcodes = (markdown: string, hasLiquid: boolean, note: (reason: string) => void): string => {
  if (!/\{[{%]/.test(markdown)) return markdown
  const fenced = outsideCode(markdown, (prose) => prose.replace(highlighted, (_, language = "") => `\`\`\`${language}`))
  const expanded = outsideCode(fenced, (prose) =>
    prose.replace(siteRoot, "$1").replace(tag, (whole: string, ...groups: Array<string | undefined>) => {
      const [name = "", rest = ""] = groups.slice(0, 6).filter((group) => group !== undefined)
      const result = expand(name, rest)
      if (result === undefined && !/^(?:end|raw$)/.test(name))
        note(`The shortcode "${name}" is not known, and stays as text.`)
      return result ?? whole
    }),
  )
  // These only keep a generator from reading what they hold, so they go from code blocks too.
  const unescaped = expanded.replace(/\{\{([<%])\/\*(.{0,2000}?)\*\/([>%])\}\}/g, "{{$1$2$3}}")
  return hasLiquid ? unescaped.replace(/^\{%-?\s*(?:end)?raw\s*-?%\}\n|\{%-?\s*(?:end)?raw\s*-?%\}/gm, "") : unescaped
}

/** MDX is Markdown with JavaScript in it, which does not run here. */
export const dropScript = (mdx: string, note: (reason: string) => void): string =>
  outsideCode(mdx, (prose) => {
    for (const [, name] of prose.matchAll(/<([A-Z]\w*)[\s/>]/g)) note(`The component <${name}> is not run.`)
    return prose.replace(/^import .*["'];?[ \t]*(?:\/\/.*)?$\n*|^export (?:const|default) .*(?:\n.+)*\n*/gm, "")
  })

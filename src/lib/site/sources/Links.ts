/** Finding links in Markdown, and in the HTML inside it, without changing any other byte. */

/** Each branch starts with its mark and then looks behind it, which is several times faster than starting at every line. */
export const codeInMarkdown =
  /(`(?<=^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?`)`{2,}(?=[^`\n]*$)|~(?<=^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?~)~{2,})[^]*?(?:^[ \t>]*\1[`~]*[ \t]*$|(?![^]))|(`(?<![`\\]`)`{0,2})(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\2(?!`)/gm

/** One search for all of them, from left to right. `codeInMarkdown` numbers its groups, and so must come first. */
export const anyOf = (patterns: ReadonlyArray<RegExp>): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "gm")

/** Applies `change` to the text between code blocks and code spans. */
export const outsideCode = (markdown: string, change: (prose: string) => string): string => {
  let result = ""
  let from = 0
  for (const found of markdown.matchAll(codeInMarkdown)) {
    result += change(markdown.slice(from, found.index)) + found[0]
    from = found.index + found[0].length
  }
  return result + change(markdown.slice(from))
}

// These start with their marks too.
const link = new RegExp(
  [
    /(\]\([ \t]*|\]:(?<=^ {0,3}\[[^\]^\n][^\]\n]{0,999}\]:)[ \t]*)(?:<([^<>\n]{1,2000})>|((?:[^\s()<]|\([^\s()]{0,200}\)){1,2000}))/,
    /(=(?<=\s(?:src|href|poster)=))(?:"([^"]{1,2000})"|'([^']{1,2000})')/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gim",
)

/** `replace` sees each link as it is written, and returns nothing to leave it so. */
export const rewriteLinks = (markdown: string, replace: (link: string) => string | undefined): string =>
  outsideCode(markdown, (prose) =>
    prose.replace(link, (whole: string, ...groups: Array<string | undefined>) => {
      const [opening, angled, bare, attribute, doubleQuoted, singleQuoted] = groups
      const replacement = replace(angled ?? bare ?? doubleQuoted ?? singleQuoted ?? "")
      if (replacement === undefined) return whole
      const safe = encodeLink(replacement)
      return opening === undefined ? `${attribute}"${safe}"` : opening + safe
    }),
  )

/** Escapes what would end a link early, in Markdown or in an attribute. */
export const encodeLink = (url: string): string =>
  url.replace(
    /[ \t\n"'()<>\\]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  )

/** Leaves alone a `%` that escapes nothing, as a browser does. */
export const decodePath = (path: string): string => {
  try {
    return decodeURIComponent(path).normalize()
  } catch {
    return path.normalize()
  }
}

/** A link's path, and its query and fragment. */
export const splitLink = (url: string): readonly [path: string, rest: string] => {
  const end = url.search(/[?#]/)
  return end < 0 ? [url, ""] : [url.slice(0, end), url.slice(end)]
}

export const leavesSite = (url: string): boolean => /^(?:[a-z][a-z0-9+.-]*:|\/\/)/i.test(url)

/** The address of a site that is being left, which may be below the root of its host. */
export class OldSite {
  readonly #host: string | undefined
  readonly #prefix: string

  constructor(address: string | undefined) {
    const url = URL.parse(address ?? "")
    this.#host = url?.host.replace(/^www\./, "")
    this.#prefix = url?.pathname.replace(/\/+$/, "") ?? ""
  }

  /** The link as seen from the root of the site, still encoded. Nothing if it leads elsewhere. */
  inside(link: string): string | undefined {
    const [, host, rest] = /^(?:(?:https?:)?\/\/(?:www\.)?([^/?#]+)|(?=\/))(.*)$/is.exec(link) ?? []
    if (rest === undefined) return undefined
    if (host !== undefined && host.toLowerCase() !== this.#host) return undefined
    const [path, suffix] = splitLink(rest)
    const whole = `/${path}`.replace(/\/{2,}/g, "/")
    if (!`${whole}/`.startsWith(`${this.#prefix}/`)) return undefined
    return (whole.slice(this.#prefix.length) || "/") + suffix
  }
}

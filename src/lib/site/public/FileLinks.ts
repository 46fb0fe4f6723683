/** Links to the site's files within HTML, Markdown or JSON. */
import { withinSite } from "../Paths.ts"

const fileLink =
  /(?<=["'\s,(<]|\\n)(https?:\/\/[^/"'\s]+)?(\/media\/media_\w{26}\/(?:&#\w+;|'(?=[\w%.])|[^"'\s#<>,)\\])*)/g

/** Replaces each link that is a path, or is to one of `origins`, with what `change` makes of its path. */
export const mapFileLinks = (text: string, origins: ReadonlyArray<string>, change: (path: string) => string): string =>
  text.includes("/media/media_")
    ? text.replace(fileLink, (link, host: string | undefined, path: string) =>
        host === undefined || withinSite(host, origins) === "/" ? change(path) : link,
      )
    : text

/** Files that only drafts use are not public, so a preview's links to them carry its token. */
export const withToken = (path: string, token: string): string =>
  `${path}${path.includes("?") ? "&" : "?"}preview=${token}`

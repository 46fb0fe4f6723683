/** What a file in a folder is, going by its name. The CLI packs by these rules, and the reader reads by them. */

/** Editors, version control and macOS leave these beside a person's own files. */
export const isClutter = (path: string): boolean =>
  /(?:^|\/)(?:\.(?!eleventy\.|eleventyignore$)[^/]|(?:node_modules|__MACOSX)(?:\/|$))/.test(path)

/** Pictures, sound, film and the usual downloads. */
const hasMediaExtension = (path: string): boolean =>
  /\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|heic|mp[34]|m4[av]|og[agv]|opus|wav|flac|webm|mov|pdf|epub|zip|gz|txt|ics|csv|docx?|xlsx?|pptx?|od[tsp])$/i.test(
    path,
  )

export const exportMarker = "pawl/collection-1.json"

export const isExportedData = (path: string): boolean => /(?:^|\/)pawl\/[a-z]+-\d+\.json$/.test(path)

export const exportedMediaId = (path: string): string | undefined =>
  /\/media\/(media_[0-9a-z]{26})\/[^/]+$/.exec(path)?.[1]

export const isMediaName = (path: string): boolean => hasMediaExtension(path) || exportedMediaId(path) !== undefined

export const isMarkdown = (path: string): boolean => /\.(?:md|mdx|markdown|mdown|mkd)$/i.test(path)

const configName = /(?:^|\/)(?:(?:hugo|config|zola)\.(?:toml|ya?ml|json)|_config\.(?:toml|ya?ml))$/
/** Eleventy gives the values in `posts/posts.json` to every file in `posts`, and those in `a.11tydata.json` to `a.md`. */
const eleventyDataName = /(?:^|\/)([^/]+)\/\1\.json$|\.11tydata\.json$/
export const markerName = /(?:^|\/)(?:astro\.config|\.eleventy|eleventy\.config)\.[cm]?[jt]s$/

export const ignoreFile = ".eleventyignore"

export const isDataFile = (path: string): boolean =>
  configName.test(path) || eleventyDataName.test(path) || path.endsWith(ignoreFile)

/** Text that a generator would publish, but that is not Markdown. */
export const isOtherContent = (path: string): boolean =>
  /\.(?:adoc|asciidoc|org|rst|textile)$|(?:^|\/)(?:_posts|_drafts|content)\/.*\.html?$/i.test(path)

/** Whether a reader could have a use for the file. */
export const isWanted = (path: string, media: boolean): boolean =>
  [isMarkdown, isDataFile, isOtherContent, isExportedData].some((test) => test(path)) ||
  markerName.test(path) ||
  (media && isMediaName(path))

/** Hugo and Zola build into `public`, which for the others holds a site's own files. */
export const builtFolders = (topNames: ReadonlyArray<string>): ReadonlyArray<string> =>
  topNames.some((name) => /^(?:hugo|zola|config)\.(?:toml|ya?ml)$/.test(name))
    ? ["_site", "public", "resources", "themes"]
    : ["_site"]

/** A folder is packed under its name, which is a clue: the files of one called `_posts` are Jekyll's posts. */
export const packedName = (folder: string): string => (isClutter(folder) || folder === "" ? "folder" : folder)

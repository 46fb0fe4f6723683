import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"

export const proseOf = (page) => readFileSync(page, "utf8").replace(/^```[^]*?^```/gm, "")

export const linksOf = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([, path, anchor]) => ({
    target: path === "" ? page : join(dirname(page), path),
    anchor,
  }))

import { existsSync, globSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"

const pages = globSync(["*.md", "docs/*.md", "fence/*.md", "examples/*/*.md"])

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```[^]*?^```/gm, "")

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  )

const linksOf = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([, path, anchor]) => ({
    target: path === "" ? page : join(dirname(page), path),
    anchor,
  }))

it.each(pages)("every relative link in %s leads somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) => !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor)),
  )
  expect(broken).toEqual([])
})

it("every page of the manual is linked from another", () => {
  const linked = pages.flatMap((page) => linksOf(page).flatMap(({ target }) => (target === page ? [] : target)))
  expect(globSync("docs/*.md").filter((page) => !linked.includes(page))).toEqual([])
})

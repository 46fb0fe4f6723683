import { existsSync, globSync } from "node:fs"
import { expect, it } from "vitest"
import { linksOf, proseOf } from "../support/links.ts"

const pages = globSync(["*.md", "docs/*.md", "fence/*.md", "examples/*/*.md"])

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  )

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

import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

const names = ["chromium", "chromium-browser", "google-chrome"]

export const browserPath =
  process.env.PAWL_BROWSER ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path))

/** Runs once, before the browser tests. */
export const setup = () => {
  if (browserPath !== undefined) return
  const cause = "No Chromium is on PATH, and PAWL_BROWSER names none"
  if (process.env.PAWL_REQUIRE_BROWSER === "1") throw new Error(`${cause}, yet PAWL_REQUIRE_BROWSER is set.`)
  console.warn(`\n${cause}: the console's browser tests are SKIPPED.\n`)
}

/** Any sentence of the site's may reach the console, whose readers have no terminal. Only the CLI advises commands. */
import { globSync, readFileSync } from "node:fs"
import * as Schema from "effect/Schema"
import { expect, it } from "vitest"
import { messageOf, errorAt } from "../../console/src/shell/failures.ts"
import { explain } from "../../src/programs/cli/explain.ts"
import { missing } from "../../src/services/platform/Refusals.ts"
import { siteNotEmpty } from "../../src/services/site/backup/Restores.ts"
import { Menu } from "../../src/services/site/model/Navigation.ts"

const advice =
  /\bpawl (site|package|cron|dev|deploy|init)\b|\bcurl |(?<![\w!(-])--(?!mantine-|pawl-)[a-z]{2,}\b(?! ===)/

const adviceIn = (source: string) =>
  source
    .replace(/^\s*(\/\*[^]*?\*\/|\/\/.*)/gm, "")
    .split("\n")
    .filter((line) => advice.test(line))

/** The CLI's own code, Cron Control, and the alert that goes to an operator's webhook. */
const neverInConsole = /\/(cli|node|cron)\/|\/reportFailures\.ts$/

it("finds a command or flag in a string, and not in a comment", () => {
  const lines = ['say("See: pawl site runs")', "say(`Kept. --overwrite replaces it.`)"]
  expect(adviceIn(["/** pawl site runs */", "  // --yes", ...lines].join("\n"))).toEqual(lines)
})

it("no sentence that can reach the console advises a command or a flag", () => {
  const paths = globSync("{src/{services,programs,layers,lib},console/src}/**/*.{ts,tsx}")
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => !neverInConsole.test(path))
  expect(paths).toContain("src/programs/site/backup/health.ts")
  expect(paths.flatMap((path) => adviceIn(readFileSync(path, "utf8")).map((line) => `${path}: ${line}`))).toEqual([])
})

it("each front end words one refusal for its own readers", () => {
  expect(explain(siteNotEmpty())).toBe(`${siteNotEmpty().message} To replace it: pawl site restore --replace`)
  expect(messageOf(siteNotEmpty())).toBe(siteNotEmpty().message)
  expect(explain(missing("document", "doc_1"))).toBe("There is no document doc_1.")
  expect(messageOf(missing("document", "doc_1"))).toBe("That document does not exist, or no longer does.")
})

it.for<[object, string, string, string]>([
  [{ url: "www.example.com" }, "url", "Address", "Enter an address that starts with /, https://, mailto: or tel:"],
  [{ label: "" }, "label", "Label", "Fill this in"],
  [{ label: "x".repeat(501) }, "label", "Label", "Shorten this: the limit is 500"],
])("the console words its own check of a request: %#", ([fault, key, label, problem]) => {
  const good = { label: "Home", url: "/" }
  const { failure } = Schema.encodeUnknownResult(Menu)({ items: [good, { ...good, ...fault }] })
  expect(messageOf(failure)).toBe(`${label}: ${problem}`)
  expect([0, 1].map((index) => errorAt(failure, "items", index, key))).toEqual([undefined, problem])
})

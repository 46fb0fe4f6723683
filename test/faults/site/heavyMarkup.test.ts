/** Texts that are within the limit on size, and whose markup would take far more memory or time than a Worker has. */
import { expect } from "@effect/vitest"
import { markdownToText } from "../../../src/lib/site/markup/Markup.ts"
import { asTyped } from "../../../src/lib/site/markup/MarkupLimits.ts"
import { addField, migrate } from "../../site/timeTravel/support.ts"
import { found, page, publishPost } from "../../support/publishing.ts"
import { send, siteTest, visit } from "../../support/site.ts"

const filled = (piece, length = 2_000_000) => piece.repeat(length / piece.length)

siteTest("markup past a limit is refused, with the field and the cause", function* () {
  yield* addField({ name: "raw", type: "html" })
  yield* addField({ name: "parts", type: "blocks" })
  for (const [name, value, cause] of [
    ["body", filled("a\n\n", 2_900_000), "200,000 lines"],
    ["body", filled("*a* "), "300,000 pieces"],
    ["body", filled("mailto:a@b.co "), "300,000 pieces"],
    ["body", `${">".repeat(99)}a\n${filled("b\n", 300_000)}`, "1,000,000 lines in quotations"],
    ["body", filled('"'), "8,000,000 characters"],
    ["raw", filled("<br>"), "200,000 tags"],
    ["raw", filled("<b>", 300_000), "2,000 tags inside one another"],
    ["parts", [{ type: "markdown", data: { text: filled("a\n\n") } }], "200,000 lines"],
  ]) {
    const { status, json } = yield* send("POST", "/documents", { collection: "posts", fields: { [name]: value } })
    expect({ status, ...json }).toMatchObject({ status: 400, field: name, message: expect.stringContaining(cause) })
  }
})

siteTest("a megabyte of three-word paragraphs is rendered", function* () {
  const { url } = yield* publishPost("Long", {
    fields: { body: `${filled("Butter the tart\n\n", 1_000_000)}zabaglione` },
  })
  expect(yield* page(url)).toContain("<p>zabaglione</p>")
})

siteTest("markup past a limit that came in another way is shown as typed, and is found", function* () {
  const { url } = yield* publishPost("Long", {
    fields: { summary: "Short", body: `<b>sloe</b>\n\n${"<i>".repeat(3000)}` },
  })
  expect(yield* page(url)).toContain("&lt;b&gt;sloe&lt;/b&gt;")
  expect(yield* found("sloe")).toEqual([url])
  expect(yield* migrate("body", { to: "html", dryRun: true })).toMatchObject({ unconvertible: 1 })
})

siteTest("markup that is shown as typed is shown to its end", function* () {
  const source = `${"<i>".repeat(3000)}${filled("Butter the tart. ", 1_700_000)}sloe`
  expect(markdownToText(source).slice(-10)).toBe("tart. sloe")
  expect(asTyped(source).slice(-10)).toBe("sloe</pre>")
})

const levels = (depth, level) => Array.from({ length: depth }, (_, n) => level(n, `word${n}x`)).join("")

const nestings = {
  list: (depth) => levels(depth, (n, word) => `${"  ".repeat(n)}- ${word}\n`),
  "numbered list": (depth) => levels(depth, (n, word) => `${"   ".repeat(n)}1. ${word}\n`),
  quotation: (depth) => levels(depth, (n, word) => `${">".repeat(n + 1)} ${word}\n`),
  mixture: (depth) => "> 1. - ".repeat(depth) + levels(depth, (_, word) => ` ${word}`),
  emphasis: (depth) => levels(depth, (_, word) => `*${word} `) + " a*".repeat(depth),
  brackets: (depth) => levels(depth, (_, word) => `[${word} `) + "](/a)".repeat(depth),
  footnote: (depth) => levels(depth, (_, word) => `^[${word} `) + "]".repeat(depth),
}

for (const [name, nested] of Object.entries(nestings)) {
  siteTest(`${name}: the words in it and after it are kept, however deep`, function* () {
    for (const depth of [2, 50, 300]) {
      const { url } = yield* publishPost(`Deep ${depth}`, { fields: { body: `${nested(depth)}\n\n## sloe${depth}` } })
      const [, html] = (yield* page(url)).split("<main")
      expect(new Set(html.match(/word\d+x/g)).size).toBe(depth)
      expect(html).toContain(`>sloe${depth}</h2>`)
      expect(yield* found(`sloe${depth}`)).toEqual([url])
    }
  })
}

siteTest("a list 100 deep is a list all the way down, and an excerpt reads on past it", function* () {
  const { id } = yield* publishPost("Deep", { fields: { body: `${"- ".repeat(100)}plum\n\nsloe` } })
  const { excerpt, html } = (yield* visit(`/api/documents/${id}`)).json
  expect([excerpt, html.body.match(/<ul>/g).length]).toEqual(["plum sloe", 100])
})

siteTest("a long run of spaces does not hold a migration up", function* () {
  yield* publishPost("Gaps", { fields: { summary: `a${" ".repeat(1_000_000)}b` } })
  expect(yield* migrate("summary", { to: "html" })).toMatchObject({ documents: 1, unconvertible: 0 })
})

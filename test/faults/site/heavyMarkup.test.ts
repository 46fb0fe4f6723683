/** Texts that are within the limit on size, and whose markup would take far more memory or time than a Worker has. */
import { expect } from "@effect/vitest"
import { addField, migrate } from "../../site/timeTravel/support.ts"
import { found, page, publishPost } from "../../support/publishing.ts"
import { send, siteTest } from "../../support/site.ts"

const filled = (piece, length = 2_000_000) => piece.repeat(length / piece.length)

siteTest("markup past a limit is refused, with the field and the cause", function* () {
  yield* addField({ name: "raw", type: "html" })
  yield* addField({ name: "parts", type: "blocks" })
  for (const [name, value, cause] of [
    ["body", filled("a\n\n", 2_900_000), "200,000 lines"],
    ["body", filled("*a* "), "300,000 pieces"],
    ["body", filled("mailto:a@b.co "), "300,000 pieces"],
    ["body", filled('"'), "8,000,000 characters"],
    ["raw", filled("<br>"), "200,000 tags"],
    ["raw", filled("<b>", 300_000), "2,000 tags inside one another"],
    ["parts", [{ type: "markdown", data: { text: filled("a\n\n") } }], "200,000 lines"],
  ]) {
    const { status, json } = yield* send("POST", "/documents", { collection: "posts", fields: { [name]: value } })
    expect({ status, ...json }).toMatchObject({ status: 400, field: name, message: expect.stringContaining(cause) })
  }
})

siteTest("a megabyte of three-word paragraphs is drawn", function* () {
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

siteTest("a long run of spaces does not hold a migration up", function* () {
  yield* publishPost("Gaps", { fields: { summary: `a${" ".repeat(1_000_000)}b` } })
  expect(yield* migrate("summary", { to: "html" })).toMatchObject({ documents: 1, unconvertible: 0 })
})

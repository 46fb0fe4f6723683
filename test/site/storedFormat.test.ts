import { expect, it } from "@effect/vitest"
import * as Schema from "effect/Schema"
import { fromStored, toStored } from "../../src/lib/site/StoredFormat.ts"
import { query } from "../support/backup.ts"
import { admin, createPost, send, siteTest } from "../support/site.ts"

const note = {
  schema: Schema.Struct({ lines: Schema.Array(Schema.String.check(Schema.isMaxLength(3))) }),
  upgrades: [({ words }) => ({ text: words }), ({ text }) => ({ lines: text.split("\n") })],
}
const read = (value) => fromStored(note, "note", JSON.stringify(value))

it("upgrades a state from whichever format it was written in", () => {
  const formats = [{ words: "a\nb" }, { format: 2, text: "a\nb" }, toStored(note, { lines: ["a", "b"] })]
  expect(formats.map(read)).toEqual(formats.map(() => ({ lines: ["a", "b"] })))
})

it("refuses a newer format or another shape, and not a value past a limit on input", () => {
  expect(() => read({ format: 4, lines: [] })).toThrow(/format 4, and this release of Pawl reads up to 3/)
  expect(() => read({ format: 3, lines: "a" })).toThrow(/stored note cannot be read/)
  expect(read({ format: 3, lines: ["longer"] })).toEqual({ lines: ["longer"] })
})

siteTest("a document that a newer release wrote is not saved over", function* () {
  const { id } = yield* createPost("Newer")
  yield* query(`UPDATE entities SET state = json_set(state, '$.format', 2) WHERE id = '${id}'`)
  expect((yield* send("PATCH", `/documents/${id}`, { fields: { title: "Older" } })).status).toBe(500)
  expect((yield* admin("GET", `/documents/${id}/versions`)).versions).toHaveLength(1)
})

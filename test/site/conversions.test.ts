import { assert, describe, it } from "@effect/vitest"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { FieldType } from "../../src/lib/site/fields/FieldTypes.ts"
import { convertValue, fitTo, targetsOf } from "../../src/lib/site/values/Conversions.ts"
import { carryOver } from "../../src/lib/site/values/ConversionsOverTime.ts"
import { checkValue } from "../../src/lib/site/values/FieldValues.ts"
import { markdownToText } from "../../src/lib/site/markup/Markup.ts"

const field = (type, more = {}) => ({ id: type, name: "x", label: "X", type, required: false, ...more })
const convert = (from, to, value, reading = {}) => Result.getOrThrow(convertValue(from, to, value, reading))
const refusal = (from, to, value, reading = {}) =>
  Result.getOrThrow(Result.flip(fitTo(field(to), convertValue(from, to, value, reading))))
const mediaId = `media_${"0".repeat(26)}`
const seeded = { arbitrary: { seed: 5, runs: 300 } }

describe("text as a number", () => {
  it.each([
    [" 42 ", 42],
    ["-1.5", -1.5],
    ["−3", -3],
    ["+.5", 0.5],
    ["0.125", 0.125],
    ["1.50", 1.5],
    ["1e3", 1000],
    ["1,234,567", 1234567],
    ["1,234.56", 1234.56],
    ["1.234,56", 1234.56],
    ["1\u202f234,5", 1234.5],
    ["1’234.5", 1234.5],
    ["12,34,567", 1234567],
    ["  ", undefined],
  ])("reads %j", (text, number) => assert.strictEqual(convert("text", "number", text), number))

  it.each([
    ["1,5", "say the decimal mark"],
    ["1,500", "could be 1500 or 1.5"],
    ["1.500", "could be 1.5 or 1500"],
    ["01234", "leading zero"],
    ["9007199254740993", "more digits"],
    ["1e999", "more digits"],
    ["0x10", "not a number"],
    ["12 kg", "not a number"],
    ["1,2,3", "not a number"],
    ["Infinity", "not a number"],
    [".", "not a number"],
  ])("refuses %j", (text, cause) => assert.include(refusal("text", "number", text), cause))

  it("follows the decimal mark that it is told, and refuses what contradicts it", () => {
    assert.strictEqual(convert("text", "number", "1,500", { decimalMark: "comma" }), 1.5)
    assert.strictEqual(convert("text", "number", "1,500", { decimalMark: "point" }), 1500)
    assert.include(refusal("text", "number", "1,5", { decimalMark: "point" }), "with a decimal point")
  })
})

describe("text as a date", () => {
  it.each([
    ["2026-04-03", {}, "2026-04-03T00:00:00.000Z"],
    ["3 April 2026", {}, "2026-04-03T00:00:00.000Z"],
    ["25/04/2026", {}, "2026-04-25T00:00:00.000Z"],
    ["04/25/2026 2:30 PM", {}, "2026-04-25T14:30:00.000Z"],
    ["03/04/2026", { dateOrder: "day-first" }, "2026-04-03T00:00:00.000Z"],
    ["03/04/2026", { dateOrder: "month-first" }, "2026-03-04T00:00:00.000Z"],
    ["2026-07-01 09:00", { timeZone: "Europe/Berlin" }, "2026-07-01T07:00:00.000Z"],
  ])("reads %j with %j", (text, reading, iso) => assert.strictEqual(convert("text", "dateTime", text, reading), iso))

  it.each([
    ["03/04/2026", {}, "say the order"],
    ["03.04.2026", {}, "say the order"],
    ["25/04/2026", { dateOrder: "month-first" }, "not in the calendar"],
    ["2026-02-30", {}, "not in the calendar"],
    ["soon", {}, "not a date"],
  ])("refuses %j with %j", (text, reading, cause) => assert.include(refusal("text", "dateTime", text, reading), cause))
})

describe("other pairs", () => {
  it.each([
    ["text", "boolean", " YES", true],
    ["number", "boolean", 0, false],
    ["longText", "html", "a < b\r\nc\r\n\r\nd", "<p>a &lt; b<br>c</p>\n<p>d</p>"],
    ["markdown", "html", "*a*", "<p><em>a</em></p>\n"],
    ["html", "markdown", "<h2>A</h2><p><em>b</em></p>", "## A\n\n*b*\n"],
    ["html", "number", "<p>12</p>", 12],
    ["longText", "textList", "a, b\r\n\r\nc", ["a, b", "c"]],
    ["select", "textList", "a, b", ["a, b"]],
    ["textList", "text", ["a", "b"], "a, b"],
    ["textList", "markdown", ["a*", "b"], "- a\\*\n- b\n"],
    ["textList", "select", ["a"], "a"],
    ["url", "media", `/media/${mediaId}/a.png`, mediaId],
    ["longText", "json", '{"a": 1}', { a: 1 }],
    ["json", "number", 3, 3],
  ])("%s to %s: %j", (from, to, value, expected) => assert.deepStrictEqual(convert(from, to, value), expected))

  it.each([
    ["number", "boolean", 2, "not 1 or 0"],
    ["longText", "text", "a\nb", "more than one line"],
    ["html", "longText", '<a href="/x">a</a>', "would lose its <a>"],
    ["html", "markdown", "<form></form>", "would not stay whole"],
    ["text", "textList", "a, b", "say the separator"],
    ["textList", "text", ["a, b", "c"], "inside an item"],
    ["textList", "number", ["1", "2"], "more than one item"],
    ["text", "url", "javascript:alert(1)", "is not an address that starts with /"],
    ["blocks", "markdown", [{ type: "gallery", data: {} }], '"gallery"'],
    ["json", "textList", [1], "is not a list"],
    ["dateTime", "number", "2026-01-01T00:00:00.000Z", "cannot become number"],
  ])("%s to %s refuses %j", (from, to, value, cause) => assert.include(refusal(from, to, value), cause))
})

describe("properties", () => {
  const pieces = ["1", "0", "500", ",", ".", "-", "/", " ", "\n", "<b>", "</p>", "&", "[", "]", '"', "yes", "é", "2026"]
  const Typed = Schema.Array(Schema.Literals(pieces))

  it.prop(
    "every rule answers for every value, the same each time, with a value that its type may hold",
    [Typed, Schema.Json, Schema.String],
    ([typed, json, string]) => {
      const text = typed.join("")
      const values = [
        text,
        string,
        json,
        typed,
        text.length,
        true,
        "2026-04-03",
        [{ type: "html", data: { html: text } }],
      ]
      for (const from of FieldType.literals) {
        const held = values.flatMap((value) =>
          Result.getOrElse(
            Result.map(checkValue(field(from, { options: [text] }), value), (v) => [v]),
            () => [],
          ),
        )
        for (const [to, value] of targetsOf(from).flatMap((to) => held.map((value) => [to, value]))) {
          if (value === null) continue
          const target = field(to, { options: [text] })
          const converted = fitTo(target, convertValue(from, to, value, {}))
          assert.deepStrictEqual(fitTo(target, convertValue(from, to, value, {})), converted)
          if (Result.isFailure(converted)) assert.match(converted.failure, /^[a-z]+ /)
          else if (converted.success !== undefined)
            assert.deepStrictEqual(checkValue(target, converted.success), converted)
        }
      }
    },
    { arbitrary: { seed: 5, runs: 60 } },
  )

  it.prop(
    "a number written in any of four locales reads back, and is never misread without its decimal mark",
    [Schema.Int, Schema.Literals([1, 10, 100, 1000]), Schema.Literals(["en-US", "de-DE", "fr-FR", "en-IN"])],
    ([integer, scale, locale]) => {
      const number = (integer % 1e9) / scale + 0
      const text = number.toLocaleString(locale)
      assert.strictEqual(
        convert("text", "number", text, { decimalMark: locale.startsWith("en") ? "point" : "comma" }),
        number,
      )
      assert.strictEqual(
        Result.getOrElse(convertValue("text", "number", text, {}), () => number),
        number,
      )
    },
    seeded,
  )

  it.prop(
    "a date in either order reads back, and is never misread without its order",
    [Schema.Int, Schema.Literals(["en-US", "en-GB", "de-DE"])],
    ([integer, locale]) => {
      const date = new Date((Math.abs(integer) % 30_000) * 86_400_000)
      const [text, iso] = [date.toLocaleDateString(locale, { timeZone: "UTC" }), date.toISOString()]
      assert.strictEqual(
        convert("text", "dateTime", text, { dateOrder: locale === "en-US" ? "month-first" : "day-first" }),
        iso,
      )
      assert.strictEqual(
        Result.getOrElse(convertValue("text", "dateTime", text, {}), () => iso),
        iso,
      )
    },
    seeded,
  )

  it.prop(
    "there and back again gives the same value",
    [Schema.Finite, Schema.Boolean, Typed],
    ([number, truth, typed]) => {
      const words = typed.join("").replace(/\s+/g, " ").trim() || "a"
      const trips = [
        ...["text", "html", "textList", "json"].flatMap((via) => [
          ["number", via, number + 0],
          ["boolean", via, truth],
        ]),
        ...["longText", "markdown", "html", "select", "blocks"].map((via) => ["text", via, words]),
        ...["longText", "json"].map((via) => ["textList", via, [words, "b"]]),
        ["media", "url", mediaId],
      ]
      for (const [from, via, value] of trips) {
        assert.deepStrictEqual(convert(via, from, convert(from, via, value), { decimalMark: "point" }), value)
      }
    },
    seeded,
  )
})

describe("a value from before a migration", () => {
  const formerly = [{ id: "text", type: "text", reading: { decimalMark: "comma" } }]

  it("is read as the migration was told to read it, through every later migration", () => {
    const twice = field("json", { formerly: [...formerly, { id: "number", type: "number" }] })
    assert.deepStrictEqual(carryOver(twice, { text: "1,5" }, []), Result.succeed(1.5))
  })

  it("is cleared only if the migration was told to clear", () => {
    const clearing = field("number", { formerly: [{ id: "text", type: "text", reading: { clear: true } }] })
    assert.deepStrictEqual(carryOver(clearing, { text: "many" }, []), Result.succeed(undefined))
    assert.deepStrictEqual(
      carryOver(field("number", { formerly }), { text: "many" }, []),
      Result.fail('"many" is not a number with a decimal comma'),
    )
  })
})

it("keeps a footnote of one word, which is also how a link is defined", () => {
  const html = convert("markdown", "html", "Jam[^1]\n\n[^1]: Damson")
  assert.match(html, /<li[^>]*><p>Damson/)
  assert.strictEqual(markdownToText("Jam[^1]\n\n[^1]: Damson"), "Jam[1] Damson")
})

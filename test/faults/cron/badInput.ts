/** Values and edits that a parser or a route does not expect. */
import type { Dice } from "../../support/dice.ts"

export const oddTexts = [
  ["", " ", "\n", "\0", "\ud800", "é😀", "%", "%00", "%zz", "..", "/", "//", "\\", "-", "*", "?", "#", '"', "'", "$&"],
  ["__proto__", "constructor", "null", "true", "0", "-1", "1.5", "1e400", "9007199254740993", "x".repeat(5000)],
  ["0000-01-01", "1969-12-31T23:59Z", "2027-01-04T12:00Z", "2027-02-30", "9999-12-31T23:59-23:59", "2027-01-04T24:00Z"],
].flat()

const oddValues = [
  ...oddTexts,
  null,
  true,
  0,
  -1,
  1.5,
  1e21,
  -1e21,
  2 ** 53,
  8.64e15 + 1,
  [],
  {},
  [[]],
  [null],
  { a: 1 },
]

/** A copy of a JSON value with one part replaced, dropped or added. */
export const withOddPart = (dice: Dice, value) => {
  const keys = value !== null && typeof value === "object" ? Object.keys(value) : []
  if (keys.length === 0 || dice.chance(0.05)) return dice.pick(oddValues)
  const key = dice.chance(0.1) ? dice.pick(oddTexts) : dice.pick(keys)
  const entries = Object.entries(value).filter(([each]) => each !== key)
  if (dice.chance(0.9)) entries.push([key, withOddPart(dice, Object.hasOwn(value, key) ? value[key] : null)])
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries)
}

/** A text with a stretch cut out, repeated or replaced. */
export const withTypo = (dice: Dice, text: string): string => {
  const from = dice.below(text.length + 1)
  const to = from + dice.pick([0, 1, 1, 5, 40])
  const stretch = dice.pick([
    "",
    text.slice(from, to).repeat(2),
    dice.pick(oddTexts),
    dice.pick("{}[]:,=&|L-/0".split("")),
  ])
  return text.slice(0, from) + stretch + text.slice(to)
}

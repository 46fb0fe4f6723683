/** Values that are awkward to store, parse or print, and ways to damage good input. */

export const awkwardTexts = [
  "| |\0|a\0b|\ud800|x\udfff|\r\n|\u2028|\ufeff|\u202e|🥧|音楽|İ|ǅ|e\u0301",
  "%|%zz|%00|%2F|%ED%A0%80|..|/|//|/../a|\\|?|#|*|/a?b=c#d|/api|/{slug}|/{year}",
  "'|\"|`|it's|NEAR(|a AND|^a|$.a[|{{ a|{% for|<b|]]>|&#0;|&#xD800;|$&|[a](|]guard",
  "__proto__|constructor|toString|null|undefined|0|-1|1e400|9007199254740993|1.5|1.1",
  "0000-01-01|9999-12-31T23:59:59-23:00|0000-01-01T00:00+23:00|2027-02-30|2027-01-04T09:00:00Z|1969-12-31",
  "Europe/London|en|en-x|https://|https://a.example/\ud800|a@b.example",
  ["ß".repeat(300), "a".repeat(1100), "音".repeat(700), "a ".repeat(240)].join("|"),
].flatMap((line) => line.split("|"))

export const awkwardNumbers = [0, 1, 2, 3, -1, 1.5, 200, 2 ** 31, 2 ** 53 - 1, -(2 ** 53 - 1), 2 ** 53, 1e308]

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], [])

export const awkwardValues = [
  null,
  true,
  [],
  {},
  [null],
  [[]],
  { "": null },
  nested(40),
  nested(2000),
  JSON.parse('{"__proto__":{"a":1}}'),
]

/** One to four edits: a changed byte, a cut, a gap, a repeat, or something awkward put in. */
export const damaged = (original: Uint8Array, chance): Buffer => {
  let bytes = Buffer.from(original)
  for (let edits = 1 + chance.below(4); edits > 0; edits--) {
    // Headers are where most of the structure is.
    const from = chance.below(chance.oneIn(2) ? bytes.length : Math.min(bytes.length, 400))
    const to = from + 1 + chance.below(chance.pick([4, 40, 400]))
    const [before, middle, after] = [bytes.subarray(0, from), bytes.subarray(from, to), bytes.subarray(to)]
    const ways = [
      [before, Buffer.of(chance.pick([0, 1, 127, 255, chance.below(256)])), middle.subarray(1), after],
      [before, Buffer.alloc(middle.length, chance.pick([0, 255])), after],
      [before, middle],
      [before, after],
      [before, middle, middle, middle, after],
      [before, Buffer.from(chance.pick(awkwardTexts)), middle, after],
    ]
    bytes = Buffer.concat(chance.pick(ways))
  }
  return bytes
}

/** What an error says when it was not written for a person. */
export const unexplained =
  /D1_|did not answer|is not a function|Cannot read|Invalid time|URI malformed|call stack|could not be (?:stored|read)/

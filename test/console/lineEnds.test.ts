import { expect, it } from "vitest"
import { keepingLineEnds, splice, withPlainLineEnds } from "../../console/src/site/editor/lineEnds.ts"

const textsOf = (length: number): Array<string> =>
  length === 0 ? [""] : textsOf(length - 1).flatMap((text) => ["a", "\r", "\n"].map((last) => text + last))

it("any edit of any short text reads as the text box shows it", () => {
  for (const original of textsOf(5)) {
    const plain = withPlainLineEnds(original)
    for (let from = 0; from <= plain.length; from++) {
      for (let to = from; to <= plain.length; to++) {
        for (const inserted of ["", "b", "\n", "\nb\n"]) {
          const shown = plain.slice(0, from) + inserted + plain.slice(to)
          expect(withPlainLineEnds(splice(original, from, to, inserted))).toBe(shown)
          expect(withPlainLineEnds(keepingLineEnds(original, shown))).toBe(shown)
        }
      }
    }
  }
})

it("line ends outside the edit stay, and new ones follow the first", () => {
  expect(keepingLineEnds("a\r\nb\nc\rd\r\n", "a\nb\nc!\n!\nd\n")).toBe("a\r\nb\nc!\r\n!\rd\r\n")
  expect(splice("a\nb\r\nc", 5, 5, "\nd")).toBe("a\nb\r\nc\nd")
})

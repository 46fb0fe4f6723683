import { describe, expect, it } from "vitest"
import { mergeText, mergeValue } from "../../src/lib/site/values/Merge.ts"
import { changesBetween, charactersRemoved, offsetAfter } from "../../src/lib/site/values/TextChanges.ts"
import { makeDice } from "../support/dice.ts"
import { seeds } from "../support/seeds.ts"

describe("text", () => {
  it.each([
    ["different paragraphs", "a b\n\nc d\n", "A b\n\nc d\n", "a b\n\nc D\n", "A b\n\nc D\n"],
    ["different words of one line", "a b c", "A b c", "a b C", "A b C"],
    ["neighbouring words", "a b c", "a B c", "a b C", "a B C"],
    ["neighbouring items", "- a\n- b", "- a!\n- b", "- a\n- b!", "- a!\n- b!"],
    ["the last paragraph, and a new one", "a\n", "a b\n", "a\n\nc\n", "a b\n\nc\n"],
    ["the first paragraph, and a new one", "a b", "A b", "c\n\na b", "c\n\nA b"],
    ["a deleted paragraph, and the next", "a\n\nb\n\nc", "b\n\nc", "a\n\nB\n\nc", "B\n\nc"],
    ["a deleted paragraph, and a new one after it", "a\n\nb", "a", "a\n\nb\n\nc", "a\n\nc"],
    ["the same change", "a\n\nb", "a x\n\nb", "a x\n\nB", "a x\n\nB"],
    ["the same new paragraph", "a b", "a b\n\nnew", "A b\n\nnew", "A b\n\nnew"],
    ["other line ends", "a\r\n\r\nb\rc\n", "A\r\n\r\nb\rc\n", "a\r\n\r\nb\rC\n", "A\r\n\r\nb\rC\n"],
    ["a sentence without spaces", "今日は晴れです。", "明日は晴れです。", "今日は雨です。", "明日は雨です。"],
  ])("merges %s", (_, base, one, other, value) => {
    expect(mergeText({ base, mine: one, theirs: other }, "mine")).toEqual({ value, overlaps: [] })
    expect(mergeText({ base, mine: other, theirs: one }, "mine")).toEqual({ value, overlaps: [] })
  })

  it.each([
    ["one word", "a b\n\nc", "a x\n\nc", "a y\n\nc", "a y\n\na x\n\nc"],
    ["one word of a title", "a b", "a x", "a y", "a y a x"],
    ["the end of a line", "One.", "One. Mine.", "One. Theirs.", "One. Theirs. Mine."],
    ["the place of a new paragraph", "a\n", "a\n\nx\n", "a\n\ny\n", "a\n\ny\n\nx\n"],
    ["an empty text", "", "x", "y", "y x"],
    ["a paragraph that one deleted", "a\n\nb", "a\n\nb more", "a", "a\n\nb more"],
  ])("finds an overlap in %s", (_, base, mine, theirs, both) => {
    const kept = ["mine", "theirs", "both"].map((keep) => mergeText({ base, mine, theirs }, keep))
    expect(kept.map(({ value }) => value).slice(0, 2)).toEqual([mine, theirs])
    expect(kept[0].overlaps).toHaveLength(1)
    expect(kept[2].value).toBe(both)
  })

  it("keeps both sides' other changes, whichever is chosen where they overlap", () => {
    const sides = { base: "a\n\nb c\n\nd", mine: "A\n\nb x\n\nd", theirs: "a\n\nb y\n\nD" }
    expect(mergeText(sides, "mine")).toEqual({
      value: "A\n\nb x\n\nD",
      overlaps: [{ mine: "b x", theirs: "b y", hasRoomForBoth: true }],
    })
    expect(mergeText(sides, "theirs").value).toBe("A\n\nb y\n\nD")
  })

  it("finishes on two unrelated rewrites of a megabyte", () => {
    const text = (mark) => Array.from({ length: 120_000 }, (_, n) => `${mark}${n}${n % 9 ? " " : "\n"}`).join("")
    const sides = { base: text("b"), mine: text("m"), theirs: text("t") }
    const { value, overlaps } = mergeText(sides, "mine")
    expect(overlaps).not.toHaveLength(0)
    expect(value === sides.mine).toBe(true)
  })
})

describe("other values", () => {
  const block = (text, type = "markdown") => ({ type, data: { text } })
  it.each([
    ["tags", ["a", "b"], ["b", "x"], ["a", "b", "y"], ["b", "y", "x"]],
    ["authors", ["a", "b"], ["b", "a"], ["a", "b", "y"], ["b", "a", "y"]],
    [{ type: "textList" }, ["a", "b"], ["x", "a", "b"], ["a"], ["x", "a"]],
    [{ type: "json" }, { a: 1, b: 2 }, { a: 3, b: 2 }, { a: 1, c: null }, { a: 3, c: null }],
    [{ type: "blocks" }, [block("a b c")], [block("A b c")], [block("a b C")], [block("A b C")]],
    [{ type: "blocks" }, [block("a")], [block("A")], [block("a"), block("b")], [block("A"), block("b")]],
  ])("merges %j", (of, base, mine, theirs, value) => {
    expect(mergeValue(of, { base, mine, theirs })).toEqual({ value, overlaps: [] })
  })

  it.each([
    ["date", 1, 2, 3],
    [{ type: "select" }, "Small red", "Large red", "Small blue"],
    [{ type: "url" }, "/a b", "/x b", "/a y"],
    [{ type: "markdown" }, "a b", null, "a b c"],
    [{ type: "blocks" }, [block("a")], [block("a", "html")], [block("b")]],
  ])("does not mix two values of %j", (of, base, mine, theirs) => {
    expect(mergeValue(of, { base, mine, theirs }, "theirs")).toMatchObject({ value: theirs, overlaps: [{}] })
  })
})

describe("for random edits", () => {
  const wordsIn = (text) => text.split(/\s+/).filter(Boolean)

  /** Every word is unique, so that the test can tell who wrote it. With `common`, some are not. */
  const writer = (seed, common = 0) => {
    const dice = makeDice(seed)
    let count = 0
    const word = (mark) => (dice.chance(common) ? dice.pick(["the", "-", "```"]) : `${mark}${count++}`)
    const line = (mark) => Array.from({ length: 1 + dice.below(6) }, () => word(mark))
    const edited = (paragraph, mark) => {
      const added = dice.chance(0.7) ? line(mark) : []
      const words = paragraph.toSpliced(dice.below(paragraph.length + 1), dice.below(3), ...added)
      return words.length > 0 ? words : line(mark)
    }
    const rewritten = (paragraph, mark) =>
      dice.pick([
        [],
        [line(mark), paragraph],
        [paragraph, line(mark)],
        [edited(paragraph, mark)],
        [edited(paragraph, mark)],
      ])
    const [between, end] = [dice.pick(["\n\n", "\n", "\r\n\r\n"]), dice.pick(["", "\n"])]
    return {
      dice,
      edited,
      paragraphs: Array.from({ length: 1 + dice.below(8) }, () => line("b")),
      draft: (paragraphs, mark) => paragraphs.flatMap((it) => (dice.chance(0.35) ? rewritten(it, mark) : [it])),
      text: (paragraphs) => paragraphs.map((words) => words.join(" ")).join(between) + end,
    }
  }

  it("changes to different paragraphs are both made, exactly", () => {
    for (const seed of seeds(2000)) {
      const { dice, edited, paragraphs, text } = writer(seed)
      const plan = paragraphs.map((base) => ({ base, by: dice.pick(["m", "t", ""]), next: edited(base, "n") }))
      const by = (...marks) => text(plan.map((it) => (marks.includes(it.by) ? it.next : it.base)))
      const merged = mergeText({ base: by(), mine: by("m"), theirs: by("t") }, "mine")
      expect(merged, `seed ${seed}`).toEqual({ value: by("m", "t"), overlaps: [] })
    }
  })

  it("no word is lost, doubled, invented or brought back, unless an overlap shows it", () => {
    const outcomes = { merged: 0, overlapped: 0 }
    for (const seed of seeds(3000)) {
      const { paragraphs, draft, text } = writer(seed)
      const sides = { base: text(paragraphs), mine: text(draft(paragraphs, "m")), theirs: text(draft(paragraphs, "t")) }
      const [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map(wordsIn)
      const wanted = [...new Set([...mine, ...theirs])].filter(
        (word) => !base.includes(word) || (mine.includes(word) && theirs.includes(word)),
      )
      const { value, overlaps } = mergeText(sides, "mine")
      const kept = wordsIn(value)
      outcomes[overlaps.length > 0 ? "overlapped" : "merged"]++
      const shown = (side) => overlaps.flatMap((overlap) => wordsIn(overlap[side]))
      const say = `seed ${seed}`
      expect(kept.length, say).toBe(new Set(kept).size)
      expect(
        wanted.filter((word) => !kept.includes(word) && !shown("theirs").includes(word)),
        say,
      ).toEqual([])
      expect(
        kept.filter((word) => !wanted.includes(word) && !shown("mine").includes(word)),
        say,
      ).toEqual([])
      expect(
        kept.filter((word) => mine.includes(word)),
        say,
      ).toEqual(mine.filter((word) => kept.includes(word)))
      expect(wordsIn(mergeText(sides, "both").value), say).toEqual(expect.arrayContaining(wanted))
    }
    if (!process.env.SEEDS) expect(Math.min(outcomes.merged, outcomes.overlapped)).toBeGreaterThan(300)
  })

  it("it does not matter who saves first, even where words repeat", () => {
    for (const seed of seeds(2000)) {
      const { paragraphs, draft, text } = writer(seed, 0.4)
      const [base, one, other] = [paragraphs, draft(paragraphs, "m"), draft(paragraphs, "t")].map(text)
      const first = mergeText({ base, mine: one, theirs: other }, "mine")
      const second = mergeText({ base, mine: other, theirs: one }, "theirs")
      expect([second.value, second.overlaps.length], `seed ${seed}`).toEqual([first.value, first.overlaps.length])
    }
  })

  it("a save that is repeated after it was merged adds nothing", () => {
    for (const seed of seeds(2000)) {
      const { paragraphs, draft, text } = writer(seed)
      const [base, mine, theirs] = [paragraphs, draft(paragraphs, "m"), draft(paragraphs, "t")].map(text)
      const first = mergeText({ base, mine, theirs }, "mine")
      const again = mergeText({ base, mine, theirs: first.value }, "mine")
      if (first.overlaps.length + again.overlaps.length === 0) expect(again.value, `seed ${seed}`).toBe(first.value)
    }
  })

  it("the changes between two texts lead from one to the other", () => {
    for (const seed of seeds(1000)) {
      const { paragraphs, draft, text } = writer(seed, 0.3)
      const [before, after] = [paragraphs, draft(paragraphs, "m")].map(text)
      const applied = changesBetween(before, after).reduceRight(
        (rest, { from, to, insert }) => rest.slice(0, from) + insert + rest.slice(to),
        before,
      )
      expect(applied, `seed ${seed}`).toBe(after)
    }
  })
})

it("a cursor stays beside its word", () => {
  const changes = changesBetween("one two three", "zero one two four five")
  expect([0, 5, 7, 10].map((offset) => offsetAfter(changes, offset))).toEqual([0, 10, 12, 22])
})

it("counts removed words, and not those that were moved or finished", () => {
  expect(charactersRemoved("one two four", "four one")).toBe(3)
  expect(charactersRemoved("one tw", "one two three")).toBe(0)
})

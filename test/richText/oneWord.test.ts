/** Opening a post and typing one word changes only that word. */
import { undo } from "prosemirror-history"
import { expect, it } from "vitest"
import { nodes } from "../../console/src/site/richText/markdown/schema.ts"
import { Source } from "../../console/src/site/richText/markdown/Source.ts"
import { needsRealContent } from "../sources/read.ts"
import { makeDice } from "../support/dice.ts"
import { firstDifference, meaningOfDoc, meaningOfText, open, page, realPosts } from "./writing.ts"
import { sampler } from "./sampler.ts"

/** The end of each word that a space or the end of its block follows. Addresses and source are not words. */
const wordEnds = (doc) => {
  const ends = []
  doc.descendants((node, pos, parent) => {
    if (!node.isText || parent.type === nodes.sourceBlock) return
    if (node.marks.some(({ type, attrs }) => ["source", "bareLink"].includes(type.name) || attrs.angled)) return
    // The text of such a link is also its label, which must then be written out.
    if (node.marks.some(({ attrs }) => attrs.label && attrs.suffix.length <= 2)) return
    for (const word of node.text.matchAll(/\p{L}+(?= |$)/gu)) ends.push(pos + word.index + word[0].length)
  })
  return ends
}

/** What is wrong after typing a word at `pos`, if anything. */
const faultAt = (editor, text, pos) => {
  editor.between(pos).type(" zqx")
  const typed = editor.text
  const means = meaningOfText(typed) === meaningOfDoc(editor.rich.state.doc)
  editor.run(undo)
  if (typed.replace(" zqx", "") === text && typed !== text && means && editor.text === text) return []
  return [{ means, undone: editor.text === text, ...firstDifference(text, typed.replace(" zqx", "")) }]
}

it.each([
  ["LF", sampler],
  ["CRLF", sampler.replaceAll("\n", "\r\n")],
  ["mixed line ends", sampler.replace(/\n(?=[a-z|>])/g, "\r").replace(/\n(?=[A-Z])/g, "\r\n")],
])("after each word of a text with every construct, in %s", (_, text) => {
  const editor = open(text)
  const ends = wordEnds(editor.rich.state.doc)
  expect(ends.length).toBeGreaterThan(70)
  expect(ends.flatMap((pos) => faultAt(editor, text, pos))).toEqual([])
})

it("in each of the 750 posts of the Rust blog", { timeout: 600_000 }, (context) => {
  needsRealContent(context)
  const posts = realPosts()
  expect(posts).toHaveLength(750)
  const faults = posts.flatMap(({ path, body }) => {
    const [editor, dice] = [open(body), makeDice(path + (process.env.SEEDS ?? ""))]
    const ends = wordEnds(editor.rich.state.doc)
    const places = ends.length === 0 ? [] : [ends[0], dice.pick(ends), dice.pick(ends)]
    return places.flatMap((pos) => faultAt(editor, body, pos)).map((fault) => ({ path, ...fault }))
  })
  expect(faults).toEqual([])
})

/** Apart from spaces, and the order of marks that begin or end together. */
const looks = (text) =>
  page(text)
    .replace(/\s+/g, " ")
    .replace(/(<a [^>]*>)([^<]*)<\/a>\1/g, "$1$2")
    .replace(/ (?=$|<hr)/g, "")
    .replace(/(?: ?<\/?(?:a|em|strong|s|br)\b[^>]*> ?)+/g, (tags) =>
      tags
        .match(/<[^>]*>/g)
        .toSorted()
        .join(""),
    )

it("and a text that is written afresh renders as it did", { timeout: 600_000 }, () => {
  const faults = [{ path: "sampler", body: sampler }, ...realPosts()].flatMap(({ path, body }) => {
    const [was, is] = [looks(body), looks(new Source("").write(new Source(body).doc))]
    return was === is ? [] : [{ path, ...firstDifference(was, is) }]
  })
  expect(faults).toEqual([])
})

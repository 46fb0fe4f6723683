/** A Markdown text that is open as rich text. It keeps each block's source, and writes again only what was edited. */
import type { Node } from "prosemirror-model"
import { isBlank, meaningOfAll } from "./meaning.ts"
import { read } from "./read.ts"
import { Removed } from "./Removed.ts"
import { type Rewriter, rewriterFor, type Written } from "./rewrite.ts"
import { changedRuns } from "./runs.ts"
import { marks, nodes } from "./schema.ts"
import { beginsBlock, type Definitions, lineEnds } from "./tokens.ts"
import { gaps } from "./write.ts"

interface Block extends Written {
  /** What stands between it and the block before. */
  readonly gap: string
  /** Which of the blocks that were opened it is, or was edited from. */
  readonly origin: number | undefined
}

const shownIn = (doc: Node): Array<Node> => doc.children.filter((node) => !isBlank(node))

/** Whatever in these blocks may change how another block is read. */
const definitionsIn = (blocks: ReadonlyArray<Node>): Array<string> =>
  blocks.flatMap((node) => {
    if (node.type === nodes.sourceBlock || marks.source.isInSet(node.marks)) return [node.textContent]
    return [
      ...(node.type === nodes.footnote || node.type === nodes.footnoteMark ? [node.type.name + node.attrs.label] : []),
      ...definitionsIn(node.children),
    ]
  })

/** One letter more or less in one block, which leaves its spelling to the patch. */
const isOneKey = (replaced: ReadonlyArray<Written>, edited: ReadonlyArray<Node>): boolean =>
  replaced.length === 1 && edited.length === 1 && Math.abs(replaced[0]!.node.nodeSize - edited[0]!.nodeSize) <= 1

export class Source {
  text: string
  /** The text as it was opened. */
  readonly doc: Node
  /** Source or footnotes were edited, so the text may read differently from what the editor shows. */
  needsReading = false
  readonly #definitions: Definitions
  readonly #opened: ReadonlyArray<Block>
  #blocks: ReadonlyArray<Block>
  readonly #head: string
  readonly #tail: string
  readonly #gaps: ReadonlyArray<string>
  readonly #rewrite: Rewriter
  readonly #removed: Removed

  /** `earlier` is what the same editor had until now. Throws `OverLimit`. */
  constructor(text: string, earlier?: Source) {
    const { blocks, definitions } = read(text)
    const shown = blocks.filter(({ node }) => !isBlank(node))
    this.text = text
    this.#definitions = definitions
    this.#blocks = this.#opened = shown.map(({ node, from, to }, origin) => ({
      node,
      origin,
      text: text.slice(from, to),
      gap: text.slice(shown[origin - 1]?.to ?? from, from),
    }))
    this.doc = nodes.doc.createAndFill(
      null,
      shown.map(({ node }) => node),
    )!
    this.#removed = earlier ? earlier.#removed : new Removed()
    const emptied = text === "" ? earlier : undefined
    this.#head = emptied ? emptied.#head : text.slice(0, shown[0]?.from ?? 0)
    this.#tail = emptied ? emptied.#tail : text.slice(shown.at(-1)?.to ?? text.length)
    const lineEnd = text.matchAll(lineEnds).next().value?.[0] ?? "\n"
    this.#gaps = gaps.map((gap) => gap.replaceAll("\n", lineEnd))
    this.#rewrite = rewriterFor(definitions, lineEnd)
  }

  /** Takes `doc` to be what the text says. It must mean the same as `this.doc`, block for block. */
  adopt(doc: Node): void {
    this.#blocks = shownIn(doc).map((node, index) => ({ ...this.#opened[index]!, node }))
  }

  /** Gives the text for the document as it is now. */
  write(doc: Node): string {
    const [old, now] = [this.#blocks, shownIn(doc)]
    const oldNodes = old.map(({ node }) => node)
    const runs = changedRuns(oldNodes, now)
    if (runs.length === 0) return this.text
    const blocks = [...old]
    const places = new Set<number>()
    const arrived: Array<number> = []
    for (const { from, to, newFrom, newTo } of runs) {
      const [replaced, edited] = [old.slice(from, to), now.slice(newFrom, newTo)]
      this.#noteDefinitions(oldNodes.slice(from, to), edited)
      if (!isOneKey(replaced, edited)) {
        this.#removed.add(old, from, to)
        for (let place = newFrom; place < newTo; place++) arrived.push(place)
      }
      blocks.splice(newFrom, to - from)
      for (const [index, node] of edited.entries()) {
        const base =
          replaced.length === edited.length || index < edited.length - 1 || index === 0
            ? replaced[index]
            : replaced.at(-1)
        blocks.splice(newFrom + index, 0, this.#written(node, base, blocks[newFrom + index - 1]))
      }
      for (let place = Math.max(newFrom, 1); place <= newTo; place++) places.add(place)
    }
    this.#respell(blocks, arrived)
    for (const place of places) if (place < blocks.length) this.#separate(blocks, place)
    this.#blocks = blocks
    const body = blocks.map(({ gap, text }, index) => (index === 0 ? text : gap + text)).join("")
    return (this.text = body && this.#head + body + this.#tail)
  }

  #noteDefinitions(replaced: ReadonlyArray<Node>, edited: ReadonlyArray<Node>): void {
    this.needsReading ||= definitionsIn(replaced).join("\n") !== definitionsIn(edited).join("\n")
    for (const node of edited) {
      node.descendants(({ type, attrs }) => {
        if (type === nodes.footnoteMark) this.#definitions.footnotes.add(attrs.label)
      })
    }
  }

  /** Where in the text each block of the document begins. */
  starts(): Array<{ readonly node: Node; readonly offset: number }> {
    let end = this.#head.length - (this.#blocks[0]?.gap.length ?? 0)
    return this.#blocks.map(({ node, gap, text }) => ({
      node,
      offset: (end += gap.length + text.length) - text.length,
    }))
  }

  /** A block that is as it was opened, after an undo or a move, has its first source back. */
  #written(node: Node, base: Block | undefined, previous: Block | undefined): Block {
    const likely = [base?.origin, previous ? (previous.origin ?? -2) + 1 : 0].map(
      (origin) => this.#opened[origin ?? -1],
    )
    const opened = likely.find((block) => block?.node.eq(node)) ?? this.#opened.find((block) => block.node === node)
    if (opened) return { ...opened, node }
    return { node, gap: "", origin: base?.origin, text: this.#rewrite(node, base, this.#opened[base?.origin ?? -1]) }
  }

  /** A block that comes back is spelled as it was, if its references still lead where they did. */
  #respell(blocks: Array<Block>, places: ReadonlyArray<number>): void {
    let definitions = this.needsReading ? undefined : this.#definitions
    for (const place of places) {
      const { node, text: written, origin } = blocks[place]!
      const text = this.#removed.textOf(node)
      const opened = this.#opened[origin ?? -1]
      if (text === undefined || text === written || (opened?.text === written && opened.node.eq(node))) continue
      definitions ??= read(blocks.map((block) => block.text).join(this.#gaps[0])).definitions
      const meaning = meaningOfAll(read(text, definitions).blocks.map((block) => block.node))
      if (meaning === meaningOfAll([node])) blocks[place] = { node, text, gap: "", origin: undefined }
    }
  }

  /** Finds the gap that keeps a block apart from the one before it: the one that they were opened with, if it still does. */
  #separate(blocks: Array<Block>, place: number): void {
    const [before, block] = [blocks[place - 1]!, blocks[place]!]
    const own =
      block.origin !== undefined && before.origin === block.origin - 1 ? [this.#opened[block.origin]!.gap] : []
    const choices = [...own, this.#removed.gapBetween(before, block), ...this.#gaps]
    const gap = choices.find((between) => between !== undefined && beginsBlock(before.text + between, block.text))
    // Code that is never closed takes in all that follows it.
    if (gap === undefined) blocks[place - 1] = { ...before, text: this.#rewrite(before.node) }
    blocks[place] = { ...block, gap: gap ?? this.#gaps[0]! }
  }
}

import type { Node } from "prosemirror-model"
import { meaningOf } from "./meaning.ts"
import type { Written } from "./rewrite.ts"

const pairOf = (before: Written, block: Written): string => `${before.text}\0${block.text}`

/** How blocks were spelled that have been deleted, cut or written over, since an undo or a paste may bring them back. */
export class Removed {
  readonly #texts = new Map<string, string>()
  readonly #gaps = new Map<string, string>()

  /** Notes the blocks from `from` up to `to`, and the gaps around them. */
  add(blocks: ReadonlyArray<Written & { readonly gap: string }>, from: number, to: number): void {
    for (const { node, text } of blocks.slice(from, to)) this.#texts.set(meaningOf(node), text)
    for (let place = Math.max(from, 1); place <= to && place < blocks.length; place++)
      this.#gaps.set(pairOf(blocks[place - 1]!, blocks[place]!), blocks[place]!.gap)
  }

  textOf(node: Node): string | undefined {
    return this.#texts.get(meaningOf(node))
  }

  gapBetween(before: Written, block: Written): string | undefined {
    return this.#gaps.get(pairOf(before, block))
  }
}

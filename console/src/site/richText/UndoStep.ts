import { type Node, Slice } from "prosemirror-model"
import { type Mappable, ReplaceAroundStep, ReplaceStep, Step, StepMap, StepResult } from "prosemirror-transform"

type Range = [from: number, to: number]

/** Where what stood in a range now stands, without whatever has been put inside it. */
const remainsOf = ([from, to]: Range, mapping: Mappable): Array<Range> => {
  const remains: Array<Range> = []
  for (let old = from; old < to; old++) {
    const { pos, deleted } = mapping.mapResult(old, 1)
    if (deleted || mapping.map(old + 1, -1) !== pos + 1) continue
    const last = remains.at(-1)
    if (last?.[1] === pos) last[1]++
    else remains.push([pos, pos + 1])
  }
  return remains
}

const replacing = (ranges: ReadonlyArray<Range>, slice: Slice): Array<ReplaceStep> =>
  ranges.map(([from, to], index) => new ReplaceStep(from, to, index === 0 ? slice : Slice.empty))

const mapPart = (part: Step, mapping: Mappable): Array<Step | null> => {
  if (part instanceof ReplaceStep) {
    const remains = remainsOf([part.from, part.to], mapping)
    if (remains.length > 0) return replacing(remains, part.slice)
    return [new ReplaceStep(part.from, part.from, part.slice).map(mapping)]
  }
  // A step that moves content cannot be split, so it is kept only if all that it would delete is its own.
  const mapped = part.map(mapping)
  if (!(part instanceof ReplaceAroundStep && mapped instanceof ReplaceAroundStep)) return [null]
  const own = [...remainsOf([part.from, part.gapFrom], mapping), ...remainsOf([part.gapTo, part.to], mapping)]
  const ownSize = own.reduce((size, [from, to]) => size + to - from, 0)
  return [ownSize === mapped.gapFrom - mapped.from + mapped.to - mapped.gapTo ? mapped : null]
}

/**
 * A replacement as the undo history keeps it. ProseMirror's own grows over what is later written inside its range, and
 * deletes that too. This one splits into parts around it. If they do not fit, it fails, and the history skips it.
 */
export class UndoStep extends Step {
  /** In the document's order, and all in positions from before the step. */
  readonly #parts: ReadonlyArray<Step>

  constructor(parts: ReadonlyArray<Step>) {
    super()
    this.#parts = parts
  }

  static of(step: Step): Step {
    return step instanceof ReplaceStep || step instanceof ReplaceAroundStep ? new UndoStep([step]) : step
  }

  apply(doc: Node): StepResult {
    return this.#parts.reduceRight((result, part) => (result.doc ? part.apply(result.doc) : result), StepResult.ok(doc))
  }

  override getMap(): StepMap {
    const ranges: Array<number> = []
    for (const part of this.#parts)
      part.getMap().forEach((from, to, newFrom, newTo) => ranges.push(from, to - from, newTo - newFrom))
    return new StepMap(ranges)
  }

  invert(doc: Node): Step {
    let shift = 0
    return new UndoStep(
      this.#parts.map((part) => {
        if (!(part instanceof ReplaceStep)) return part.invert(doc)
        const from = part.from + shift
        shift += part.slice.size - (part.to - part.from)
        return new ReplaceStep(from, from + part.slice.size, doc.slice(part.from, part.to))
      }),
    )
  }

  map(mapping: Mappable): Step | null {
    const parts = this.#parts.flatMap((part) => mapPart(part, mapping))
    return parts.every((part) => part !== null) ? new UndoStep(parts) : null
  }

  toJSON(): unknown {
    return this.#parts.map((part) => part.toJSON())
  }
}

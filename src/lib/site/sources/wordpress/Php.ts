/** The lists and records that plugins keep in custom fields. */
import * as Arr from "effect/Array"
import { limits } from "../../../../services/site/model/Limits.ts"
import { parseJson } from "../Streams.ts"

/** An array or object as PHP serializes it, in which keys and values alternate. Its lengths are not relied on, as XML changes line ends. */
const unserialize = (value: string): unknown => {
  const open: Array<Array<unknown>> = [[]]
  for (const [token, string, scalar] of value.matchAll(
    /s:\d+:"([^]*?)(?:";(?=[sibdaO]:|N;|\}|$)|$)|[ibd]:([^;:]*);|N;|[aO]:\d+:[^{]{0,200}\{|\}/g,
  )) {
    if (string === undefined && token.endsWith("{") && open.length <= limits.nestingDepth) open.push([])
    else if (token === "}" && open.length > 1) {
      const pairs = Arr.chunksOf(open.pop()!, 2)
      const isList = pairs.every(([key]) => /^\d+$/.test(String(key))) && (pairs[0]?.[0] ?? "0") === "0"
      open.at(-1)!.push(isList ? pairs.map(([, one]) => one) : Object.fromEntries(pairs))
    } else open.at(-1)!.push(string ?? scalar ?? "")
  }
  return open[0]![0]
}

/** What a value holds if it is serialized by PHP or is JSON, and otherwise undefined. */
export const structured = (value: string): unknown =>
  /^[aO]:\d+:/.test(value) ? unserialize(value) : /^[[{]/.test(value) ? parseJson(value) : undefined

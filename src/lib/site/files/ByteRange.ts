export interface ByteRange {
  readonly offset: number
  readonly length: number
}

/** What a Range header asks of a file. Several ranges, or one that is malformed, get the whole (RFC 9110, 14.2). */
export const rangeOf = (header: string | undefined, size: number): ByteRange | "whole" | "unsatisfiable" => {
  const [, first = "", last = ""] = /^bytes=(\d*)-(\d*)$/i.exec(header?.trim() ?? "") ?? []
  if (first === "" ? last === "" : last !== "" && Number(last) < Number(first)) return "whole"
  const offset = first === "" ? Math.max(0, size - Number(last)) : Number(first)
  const end = first === "" || last === "" ? size : Math.min(size, Number(last) + 1)
  return offset < end ? { offset, length: end - offset } : "unsatisfiable"
}

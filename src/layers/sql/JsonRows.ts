const maxValueBytes = 1_800_000
const encoder = new TextEncoder()

/**
 * Rows as JSON arrays for `json_each`, each of which fits in one bound value. A statement takes 100 parameters, so
 * this is how any number of rows goes into a few statements.
 */
export const jsonRows = (rows: Iterable<unknown>): ReadonlyArray<string> => {
  const groups: Array<Array<string>> = []
  let bytes = Infinity
  for (const row of rows) {
    const json = JSON.stringify(row)
    const size = encoder.encode(json).length + 1
    if (bytes + size > maxValueBytes) {
      groups.push([])
      bytes = 0
    }
    groups.at(-1)?.push(json)
    bytes += size
  }
  return groups.map((group) => `[${group.join(",")}]`)
}

/** Numbered parameters for SQL that is put together as text, so that a value is bound once however often it is named. */

/** A statement's text, and the values of its ?1, ?2 and so on. */
export type Bound = readonly [text: string, params: ReadonlyArray<unknown>]

/** Gives the text that stands for the value. A list or an object is bound as JSON. */
export type Bind = (value: string | number | null | object) => string

export const bound = (write: (bind: Bind) => string): Bound => {
  const params: Array<unknown> = []
  const text = write((value) => {
    const param = typeof value === "object" && value !== null ? JSON.stringify(value) : value
    // SQLite plans a statement again for each value of a bare parameter. It leaves `+?1` alone.
    return `+?${params.push(param)}`
  })
  // D1 refuses a value after the last one that the text names.
  while (params.length > 0 && !new RegExp(`\\?${params.length}\\b`).test(text)) params.pop()
  return [text, params]
}

/** Completes a comparison with any of the values. */
export const anyOf = (values: ReadonlyArray<string | number>, bind: Bind): string =>
  values.length === 1 ? `= ${bind(values[0]!)}` : `IN (SELECT value FROM json_each(${bind(values)}))`

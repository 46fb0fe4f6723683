/** Browsers' text boxes and CodeMirror know only "\n". These put an edit back into text that has other line ends. */

export const withPlainLineEnds = (text: string): string => text.replace(/\r\n?/g, "\n")

export const offsetIn = (original: string, plainOffset: number): number => {
  let offset = plainOffset
  for (let at = original.indexOf("\r\n"); at !== -1 && at < offset; at = original.indexOf("\r\n", at + 2)) offset++
  return offset
}

// A lone "\r" that comes to stand before a "\n" would make one line end of two.
const join = (left: string, right: string): string =>
  left.endsWith("\r") && right.startsWith("\n") ? `${left}\n${right}` : left + right

/** `from` and `to` count a line end as one character. New lines end as the text's first does. */
export const splice = (original: string, from: number, to: number, inserted: string): string => {
  const lineEnd = /\r\n?|\n/.exec(original)?.[0] ?? "\n"
  const before = original.slice(0, offsetIn(original, from))
  return join(join(before, inserted.replaceAll("\n", lineEnd)), original.slice(offsetIn(original, to)))
}

/** For a text box, which reports its whole new value and not what changed. */
export const keepingLineEnds = (original: string, edited: string): string => {
  if (!original.includes("\r")) return edited
  const plain = withPlainLineEnds(original)
  const shorter = Math.min(plain.length, edited.length)
  let head = 0
  while (head < shorter && plain[head] === edited[head]) head++
  let tail = 0
  while (tail < shorter - head && plain.at(-1 - tail) === edited.at(-1 - tail)) tail++
  return splice(original, head, plain.length - tail, edited.slice(head, edited.length - tail))
}

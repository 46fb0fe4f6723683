import "./editor.css"
import type { Hunks } from "../../../../src/lib/site/values/Hunks.ts"
import "./difference.css"

/** `whole` marks all of a changed line, for a hunk in which nothing smaller changed. */
const Line = ({ kind, text, ranges, whole }: Hunks[number]["lines"][number] & { whole: boolean }) => {
  const Mark = kind === "added" ? "ins" : "del"
  const line = text.replace(/\r?\n$/, "")
  // Marks that begin and end with a word read better than marks around single letters.
  const parts = Array.from(line.matchAll(/\s+|\S+/g), ({ 0: word, index }) => ({
    word,
    changed: kind !== "same" && (whole || ranges.some(([a, b]) => a < index + word.length && b > index)),
  }))
  return (
    <div className="difference-line" data-kind={kind}>
      {parts.map(({ word, changed }, index) => (changed ? <Mark key={index}>{word}</Mark> : word))}
    </div>
  )
}

export const Difference = ({ hunks }: { hunks: Hunks }) => (
  <div className="difference" translate="no">
    {hunks.map((hunk, index) => (
      <div key={index}>
        {hunk.lines.map((line, at) => (
          <Line key={at} {...line} whole={hunk.lines.every(({ ranges }) => ranges.length === 0)} />
        ))}
      </div>
    ))}
  </div>
)

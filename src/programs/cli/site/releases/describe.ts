/** Releases as text. */
import { siteClient } from "../client.ts"
import { formatInstant } from "../../../../services/platform/Instant.ts"
import * as Schema from "effect/Schema"
import { problemLine, ReleaseProblem } from "../../../../services/site/releases/Problems.ts"
import { ReleaseDetail, ReleaseSummary } from "../../../../services/site/api/ReleasesApi.ts"
import { Output } from "../../../../services/cli/Output.ts"
import * as Effect from "effect/Effect"

export const stateOf = ({ status, scheduledAt, holdReason, published }: ReleaseSummary): string => {
  if (published) return `live since ${formatInstant(published.at)}`
  if (scheduledAt === null) return status
  return `${holdReason === null ? "due" : "held, and was due"} ${formatInstant(scheduledAt)}`
}

export const problemLines = (
  output: Output["Service"],
  problems: ReadonlyArray<ReleaseProblem>,
): ReadonlyArray<string> =>
  problems.map((problem) =>
    output.paint(problem.blocks ? "bad" : "warning", `${problem.blocks ? "Blocks" : "Note"}: ${problemLine(problem)}`),
  )

export const describeRelease = (output: Output["Service"], release: ReleaseDetail): string => {
  const rows = [
    ...release.documents.map(({ action, url, title, newerDraft }) => [
      action,
      url,
      title + (newerDraft ? " (has a newer draft)" : ""),
    ]),
    ...release.changes.map(({ type, id, after }) => [after === null ? "delete" : "change", `${type} ${id}`, ""]),
  ]
  return [
    `${output.paint("strong", release.name)}: ${stateOf(release)}`,
    ...(release.holdReason ? [release.holdReason] : []),
    rows.length === 0 ? "It is empty." : output.table([], rows),
    ...problemLines(output, release.problems),
  ].join("\n")
}

/** Every command that changes a release ends by showing it, so its problems are seen at once. */
export const showRelease = Effect.fnUntraced(function* (id: string, more: object = {}) {
  const output = yield* Output
  const release = yield* (yield* siteClient).releases.get({ params: { id } })
  yield* output.result({ ...Schema.encodeSync(ReleaseDetail)(release), ...more }, describeRelease(output, release))
})

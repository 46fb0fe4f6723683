/** Commits as people remember them: one entry for a run, and one for consecutive edits by one person. */
import * as Effect from "effect/Effect"
import { People } from "../../services/site/People.ts"
import type { Author } from "../../services/site/rewind/RestoreVersion.ts"
import { type CommitRecord, type CommitRange, Timeline } from "../../services/site/rewind/Timeline.ts"

const longestPauseMs = 15 * 60_000
const commitsPerPage = 2_000

/** `commits` are newest first, and so are the ranges. */
const rangesOf = (commits: ReadonlyArray<CommitRecord>): ReadonlyArray<CommitRange> => {
  const ranges: Array<CommitRange> = []
  for (const [index, { commit, at, actor, token, runId }] of commits.entries()) {
    const later = commits[index - 1]
    const sameAuthor = later?.actor === actor && later.token === token
    const goesOn = sameAuthor && runId === null && later.runId === null && later.at - at <= longestPauseMs
    ranges.push({ actor, token, runId, first: commit, last: goesOn ? ranges.pop()!.last : commit })
  }
  return ranges
}

/** A removed person has no email any more, and is named by the id that the timeline gives. */
export const withPersonId = Effect.fnUntraced(function* <Given extends Author>(given: Given) {
  if (given.person === undefined) return given
  const people = yield* People
  const found = yield* people.withEmail(given.person.trim().toLowerCase())
  return { ...given, person: found?.id ?? (yield* people.accountOf(given.person)) }
})

export const readTimeline = Effect.fn("readTimeline")(function* (
  page: Author & {
    readonly after?: number
    readonly limit: number
  },
) {
  const timeline = yield* Timeline
  const before = page.after ?? Number.MAX_SAFE_INTEGER
  const commits = yield* timeline.commits({
    before,
    author: yield* withPersonId(page),
    limit: commitsPerPage,
  })
  const ranges = rangesOf(commits)
  const shown = ranges.slice(0, page.limit)
  const more = ranges.length > shown.length || commits.length === commitsPerPage
  return { activity: yield* timeline.describe(shown), next: more ? String(shown.at(-1)!.first) : null }
})

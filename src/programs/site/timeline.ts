/** Commits as people remember them: one entry for a run, and one for consecutive edits by one person. */
import * as Effect from "effect/Effect"
import type { StorageError } from "../../services/platform/StorageError.ts"
import { People } from "../../services/site/People.ts"
import { type CommitRecord, type CommitRange, Timeline } from "../../services/site/rewind/Timeline.ts"

const longestPauseMs = 15 * 60_000
const commitsPerPage = 2_000

/** `commits` are newest first, and so are the ranges. */
const rangesOf = (commits: ReadonlyArray<CommitRecord>): ReadonlyArray<CommitRange> => {
  const ranges: Array<CommitRange> = []
  for (const [index, { commit, at, actor, runId }] of commits.entries()) {
    const later = commits[index - 1]
    const goesOn = runId === null && later?.runId === null && later.actor === actor && later.at - at <= longestPauseMs
    ranges.push({ actor, runId, first: commit, last: goesOn ? ranges.pop()!.last : commit })
  }
  return ranges
}

/** A removed person has no email any more, and is named by the id that the timeline gives. */
export const personId = (emailOrId: string): Effect.Effect<string, StorageError, People> =>
  People.use((people) =>
    Effect.map(people.withEmail(emailOrId.trim().toLowerCase()), (found) => found?.id ?? emailOrId),
  )

export const readTimeline = Effect.fn("readTimeline")(function* (page: {
  readonly after?: number
  readonly person?: string
  readonly limit: number
}) {
  const timeline = yield* Timeline
  const before = page.after ?? Number.MAX_SAFE_INTEGER
  const commits = yield* timeline.commits({
    before,
    actor: page.person && (yield* personId(page.person)),
    limit: commitsPerPage,
  })
  const ranges = rangesOf(commits)
  const shown = ranges.slice(0, page.limit)
  const more = ranges.length > shown.length || commits.length === commitsPerPage
  return { activity: yield* timeline.describe(shown), next: more ? String(shown.at(-1)!.first) : null }
})

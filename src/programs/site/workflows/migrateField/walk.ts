/** Reading a collection a page at a time, and giving its documents new contents. */
import * as Effect from "effect/Effect"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import type { Commit } from "../../../../services/site/Commits.ts"
import { type Position, Rewrites, type Walk } from "../../../../services/site/migrate/Rewrites.ts"
import type { Content } from "../../../../services/site/model/Content.ts"
import { changed, type Entity } from "../../../../services/site/model/Entity.ts"
import { withContents, withReplaced } from "../../documents/editions.ts"

export type Visited = Entity<"document"> & { readonly contents: ReadonlyArray<Content> }

const pageSize = 1_000

export const start: Position = { version: 0, n: 0 }

export const nextPage = Effect.fnUntraced(function* (walk: Walk, after: Position) {
  const { documents, head } = yield* (yield* Rewrites).page(walk, after, pageSize)
  const visited = yield* withContents(documents)
  const done = visited.length === documents.length && documents.length < pageSize
  const { version, n } = done ? { version: head, n: Number.MAX_SAFE_INTEGER } : visited.at(-1)!
  return { visited, head, done, after: { version, n } }
})

/** `replacements` maps the ids of contents to their successors. */
export const commitOf = (
  visited: ReadonlyArray<Visited>,
  replacements: ReadonlyMap<string, Content>,
): Effect.Effect<Commit, never, CurrentRun> =>
  Effect.map(CurrentRun, (run) => ({
    actor: run.actor,
    action: "migrate",
    runId: run.id,
    contents: [...replacements.values()],
    changes: visited
      .filter(({ contents }) => contents.some(({ id }) => replacements.has(id)))
      .map((document) => changed(document, withReplaced(document.state, replacements))),
  }))

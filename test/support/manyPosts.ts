import * as Effect from "effect/Effect"
import { Commits } from "../../src/services/site/Commits.ts"
import { Entities } from "../../src/services/site/Entities.ts"
import { makeContent } from "../../src/services/site/model/Content.ts"
import { published } from "../../src/services/site/model/Document.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { newId } from "../../src/services/site/model/Ids.ts"

/** Makes `count` posts live in one commit, as an import would, a minute apart and the last the newest. */
export const manyPosts = Effect.fnUntraced(function* (count, first = 1) {
  const collection = yield* (yield* Entities).get("collection", "posts")
  const [changes, contents] = [[], []]
  for (let n = first; n < first + count; n++) {
    const id = yield* newId("doc")
    const content = yield* makeContent(id, collection, { title: `Post ${n}`, body: `number${n} common` })
    const path = `/posts/p${n}`
    const draft = { content: content.id, slug: `p${n}`, path, pinned: false, date: n * 60_000, terms: [], parent: null }
    const state = { collection: "posts", owner: "admin", draft, publishedPath: null, trashed: false }
    changes.push(created("document", id, published(state, 0)))
    contents.push(content)
  }
  yield* (yield* Commits).commit({ actor: "admin", action: "import", changes, contents })
  return changes.map(({ id }): string => id)
})

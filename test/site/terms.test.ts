import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Commits } from "../../src/services/site/Commits.ts"
import { Entities } from "../../src/services/site/Entities.ts"
import { changed, created } from "../../src/services/site/model/Entity.ts"
import { act, publishPost } from "../support/publishing.ts"
import { admin, createPost, finish, siteTest, visit } from "../support/site.ts"

const titlesUnder = (term) =>
  Effect.map(visit(`/api/documents?term=${term}`), ({ json }) => json.documents.map(({ title }) => title))
const tagsOf = ({ id }) => Effect.map(admin("GET", `/documents/${id}`), ({ tags }) => tags)

describe("a deleted tag", () => {
  siteTest("does not return to its documents when a draft names it", function* () {
    const live = yield* publishPost("Live", { tags: ["Jam", "Tea"] })
    const draft = yield* createPost("Draft", { tags: ["Jam"] })
    yield* admin("DELETE", "/terms/tags/jam")
    const { id } = yield* createPost("New", { tags: ["Jam"] })
    expect((yield* visit("/tags/jam")).status).toBe(404)
    yield* act(id, "publish")
    expect(yield* titlesUnder("tags/jam")).toEqual(["New"])
    expect([yield* tagsOf(live), yield* tagsOf(draft)]).toEqual([["Tea"], []])
    expect((yield* admin("GET", `/documents/${live.id}`)).changed).toBe(false)
  })

  siteTest("is no conflict for someone who had a document open, and a rewind brings it back", function* () {
    const draft = yield* createPost("Draft", { tags: ["Jam"] })
    yield* admin("DELETE", "/terms/tags/jam")
    yield* admin("PATCH", `/documents/${draft.id}`, { version: draft.version, fields: { body: "More" } })
    yield* finish(yield* admin("POST", "/rewind", { toCommit: draft.version }))
    expect(yield* tagsOf(draft)).toEqual(["Jam"])
  })

  siteTest("leaves more documents than one commit holds", function* () {
    const { state } = yield* (yield* Entities).get("document", (yield* createPost("T", { tags: ["Jam"] })).id)
    const changes = Array.from({ length: 2_100 }, (_, n) => created("document", `doc_${n}`, state))
    yield* (yield* Commits).commit({ actor: "system", action: "import", changes })
    yield* admin("DELETE", "/terms/tags/jam")
    const documents = yield* (yield* Entities).list("document")
    expect(documents.flatMap(({ state }) => state.draft.terms)).toEqual([])
  })

  siteTest("that documents still name, as 0.1.0 left them, gives its id to no new tag", function* () {
    const live = yield* publishPost("Live", { tags: ["Jam"] })
    const changes = [changed(yield* (yield* Entities).get("term", "tags/jam"), null)]
    yield* (yield* Commits).commit({ actor: "system", action: "delete", changes })
    yield* publishPost("New", { tags: ["Jam"] })
    expect(yield* tagsOf(live)).toEqual([])
    expect(yield* titlesUnder("tags/jam-2")).toEqual(["New"])
  })
})

siteTest("names that differ in punctuation are different terms, in one save or in several", function* () {
  const names = ["F*", "F", "-5", "5", ".NET", "NET", "f!", "f?", "f.", "1-2", "1 2"]
  expect((yield* createPost("Together", { tags: names })).tags).toEqual(names)
  for (const name of names) {
    expect(yield* createPost("Apart", { tags: [name], authors: [name] })).toMatchObject({
      tags: [name],
      authors: [name],
    })
  }
  const { terms } = yield* admin("GET", "/terms/tags")
  expect(terms).toHaveLength(names.length)
  expect(terms.find(({ name }) => name === "F").url).toBe("/tags/f-2")
})

siteTest("letter case, a hyphen between words and a former name lead to the same term", function* () {
  yield* createPost("First", { tags: ["Éclair", "Puff pastry", "Cook's", "Jam"] })
  yield* admin("PATCH", "/terms/tags/jam", { name: "Preserves" })
  const { tags } = yield* createPost("Second", { tags: ["éclair", "puff-pastry", "Cook’s", "Jam"] })
  expect(tags).toEqual(["Éclair", "Puff pastry", "Cook's", "Preserves"])
})

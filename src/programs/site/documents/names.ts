/** What people call the files, documents and people that a version knows by their ids. */
import * as Effect from "effect/Effect"
import { Contents } from "../../../services/site/Contents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { People } from "../../../services/site/People.ts"
import { hiddenAmong } from "../people/tokenLimits.ts"

const anyId = /(?<![\w/])(media|doc|user)_[0-9a-z]{26}/g

const gone: Record<string, string> = {
  media: "A file that is gone",
  doc: "A document that is gone",
  user: "Someone who has left",
}

const titlesOf = Effect.fnUntraced(function* (ids: ReadonlyArray<string>) {
  const contents = yield* Contents
  const documents = yield* (yield* Entities).getMany("document", ids)
  return yield* Effect.forEach(
    documents.values(),
    ({ id, state }) =>
      Effect.map(contents.get(state.draft.content), (found) => [id, found?.title || "Untitled"] as const),
    { concurrency: 4 },
  )
})

/** Gives a function that puts names in place of the ids in these texts. Namesakes are numbered, so that they still differ. */
export const namerFor = Effect.fnUntraced(function* (texts: ReadonlyArray<string>) {
  const found = [...new Set(texts.flatMap((text) => text.match(anyId) ?? []))]
  const hidden = yield* hiddenAmong(found)
  const ids = (prefix: string) => found.filter((id) => id.startsWith(prefix) && !hidden.includes(id))
  const files = yield* (yield* Entities).getMany("media", ids("media_"))
  const people = ids("user_").length === 0 ? [] : yield* (yield* People).names
  const names = new Map<string, string>([
    ...Array.from(files.values(), ({ id, state }) => [id, state.name] as const),
    ...(yield* titlesOf(ids("doc_"))),
    ...people.map(({ id, name }) => [id, name] as const),
  ])
  const nameOf = (id: string): string => names.get(id) ?? gone[id.slice(0, id.indexOf("_"))]!
  const namesakes = Map.groupBy(found, nameOf)
  return (text: string): string =>
    text.replace(anyId, (id) => {
      const place = namesakes.get(nameOf(id))!.indexOf(id)
      return place > 0 ? `${nameOf(id)} (${place + 1})` : nameOf(id)
    })
})

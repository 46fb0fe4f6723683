import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { normalizePath } from "../../../../lib/site/Paths.ts"
import type { Address } from "../../../../lib/site/public/Address.ts"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import { Unavailable } from "../../../../services/platform/Refusals.ts"
import { type Answer, emptyAnswer, type Question } from "../../../../services/site/public/Answers.ts"
import type { Globals } from "../../../../services/site/public/PageData.ts"
import { Perspective } from "../../../../services/site/public/Perspective.ts"
import { type Editor, type Page, type PageSource, Published } from "../../../../services/site/public/Published.ts"
import { Database } from "../../Database.ts"
import { readShortFields } from "../FieldIndex.ts"
import { attemptAt, type Lessons } from "./Asking.ts"
import type { Bound } from "./Binder.ts"
import { answerOf, type LocatedRow, locating, paramsAmongMany, requireOpen, versionOfGlobals } from "./Located.ts"
import { readingOf } from "./PageReading.ts"
import { seenFrom } from "./Perspectives.ts"
import * as Queries from "./Queries.ts"
import { globalsOf, menuLinksOf, selected, summaryOf } from "./Selected.ts"
import { type Row, selecting } from "./Selecting.ts"

/** For an editor no field is private, and a collection that they may not read does not exist. */
const seenBy = (globals: Globals, { collections: allowed }: Editor): Globals => ({
  ...globals,
  collections: new Map(
    Array.from(globals.collections)
      .filter(([id]) => allowed?.includes(id) ?? true)
      .map(([id, collection]) => [
        id,
        { ...collection, fields: collection.fields.map((field) => ({ ...field, private: false })) },
      ]),
  ),
})

const isOpen: Bound = [Queries.locateGlobals, []]

const surrounding = selecting({ fields: "all", alsoNamed: "SELECT value FROM json_each(?1)" })

/** Each try but the last has learnt something, or has met a change to the globals. */
const maxTries = 12

const statementsPerBatch = 100

const isLive = Effect.map(Perspective, ({ _tag }) => _tag === "Live")

interface SeenGlobals {
  readonly version: string
  readonly globals: Globals
}

interface Asking {
  readonly where?: Bound
  readonly alongside?: ReadonlyArray<Bound>
  readonly editor?: Editor | undefined
  /** The globals that this request has read, which are likelier to hold than those that the isolate read last. */
  readonly seen?: SeenGlobals
}

const make = Effect.gen(function* () {
  const db = yield* Database
  const blobs = yield* Blobs
  const withBlobs = Effect.provideService(Blobs, blobs)

  /** A query is planned with the globals that were read last, and its batch says whether they still hold. */
  let known: SeenGlobals | undefined

  /** One batch, which begins with what is at an address. */
  const read = Effect.fnUntraced(function* (where: Bound, statements: ReadonlyArray<Bound>) {
    const perspective = yield* Perspective
    const [located, ...results] = yield* db.read(
      [where, ...statements].map((bound) => db.sql.unsafe<Row>(...seenFrom(perspective, bound))),
    )
    return { located: yield* requireOpen(located?.[0] as LocatedRow | undefined), results }
  })

  /** The table `menu_links` is for what is live, so a preview works out its own. */
  const withLinksInPreview = Effect.fnUntraced(function* (globals: Globals) {
    const links = [...globals.menus.values()].flatMap(({ items }) =>
      items.flatMap(({ url }) => {
        const path = /^(?:\/|http)/i.test(url) && normalizePath(URL.parse(url, "https://localhost")?.pathname ?? "")
        return path && path !== "/" ? [[url, path]] : []
      }),
    )
    const { results } = yield* read(isOpen, [[Queries.changedLinksAmong, [JSON.stringify(links)]]])
    return { ...globals, ...menuLinksOf(results[0]!) }
  })

  const readWithGlobals = Effect.fnUntraced(function* (where: Bound, statements: ReadonlyArray<Bound>) {
    const { located, results } = yield* read(where, [[Queries.globals, []], ...statements])
    const [version, globals] = [versionOfGlobals(located), globalsOf(results.shift()!)]
    if (!(yield* isLive)) return { located, version, globals: yield* withLinksInPreview(globals), results }
    known = { version, globals }
    return { located, version, globals, results }
  })

  /** Asks until one batch, which also has `where` and `alongside`, answers every question. */
  const askWith = Effect.fnUntraced(function* (
    questions: ReadonlyArray<Question>,
    { where, alongside = [], editor, seen }: Asking,
  ) {
    const lessons = questions.map((): Lessons => ({}))
    let assumed = seen ?? ((yield* isLive) ? known : undefined)
    for (let tries = 0; tries < maxTries; tries++) {
      assumed ??= yield* readWithGlobals(isOpen, [])
      const globals = editor ? seenBy(assumed.globals, editor) : assumed.globals
      const setting = { globals, isLimited: editor?.collections !== undefined, isStamped: where !== undefined }
      const attempts = questions.map((question, index) => attemptAt(question, setting, lessons[index]!))
      const statements = attempts.flatMap((attempt) => (Result.isSuccess(attempt) ? [attempt.success.statement] : []))
      const { located, results } = yield* read(where ?? isOpen, [...statements, ...alongside])
      if (versionOfGlobals(located) !== assumed.version) {
        assumed = undefined
        continue
      }
      const unread = results.slice(0, statements.length).flatMap((rows) => summaryOf(rows).unread ?? [])
      if (unread.length > 0) {
        yield* readShortFields(db, blobs, [...new Set(unread)])
        continue
      }
      const answers: Array<Answer> = []
      for (const [index, attempt] of attempts.entries()) {
        const outcome = Result.isFailure(attempt)
          ? Result.succeed({ ...emptyAnswer, refusal: attempt.failure })
          : yield* withBlobs(attempt.success.finish(results.shift()!))
        if (Result.isSuccess(outcome)) answers.push(outcome.success)
        else lessons[index] = outcome.failure
      }
      if (answers.length === questions.length) return { located, globals, answers, results }
    }
    return yield* new Unavailable({ message: "The site is changing. Try again in a moment." })
  })

  /** Undefined if the address has another subject now. */
  const pageIn = (wanted: Page, located: LocatedRow): Page | undefined => {
    const page = answerOf(wanted.address, located)
    return page._tag === "Page" && JSON.stringify(page.subject) === JSON.stringify(wanted.subject) ? page : undefined
  }

  const sourceOf = Effect.fnUntraced(function* (
    wanted: Page,
    found: {
      located: LocatedRow
      globals: Globals
      results: ReadonlyArray<ReadonlyArray<Row>>
      answers?: ReadonlyArray<Answer>
    },
  ) {
    const { located, globals, results, answers = [] } = found
    const page = pageIn(wanted, located)
    const data = page && (yield* withBlobs(readingOf(page.subject).finish(results, globals)))
    return data && ({ page, globals, globalsVersion: versionOfGlobals(located), data, answers } satisfies PageSource)
  })

  const locateAll = Effect.fnUntraced(function* (addresses: ReadonlyArray<Address>) {
    const params = addresses.map(paramsAmongMany)
    const { located, results } = yield* read(isOpen, [
      [Queries.locateMany, [JSON.stringify(params.map((own) => own ?? []))]],
    ])
    const found = results[0]!.map(({ state }, index) => (params[index] === undefined ? "unknown" : state))
    const unknown = found.flatMap((one, index) => (one === "unknown" ? index : []))
    for (const indexes of Arr.chunksOf(unknown, statementsPerBatch)) {
      const singly = yield* read(
        isOpen,
        indexes.map((index) => locating(addresses[index]!)),
      )
      for (const [at, index] of indexes.entries())
        found[index] = (singly.results[at]![0] as unknown as LocatedRow).found
    }
    return found.map((one, index) => {
      const answer = one === "page" ? undefined : answerOf(addresses[index]!, { ...located, found: one })
      if (answer?._tag === "Moved") return answer
      return answer?.subject._tag !== "NotFound" ? "page" : answer.gone ? "gone" : "not-found"
    })
  })

  return Published.of({
    locate: (address) => Effect.map(read(locating(address), []), ({ located }) => answerOf(address, located)),
    locateAll,
    read: (wanted) =>
      Effect.flatMap(readWithGlobals(locating(wanted.address), readingOf(wanted.subject).statements), (found) =>
        sourceOf(wanted, found),
      ),
    readWith: Effect.fnUntraced(function* (earlier, questions) {
      const where = locating(earlier.page.address)
      const seen = { version: earlier.globalsVersion, globals: earlier.globals }
      const { located, answers } = yield* askWith(questions, { where, seen })
      const page = pageIn(earlier.page, located)
      if (page === undefined) return undefined
      if (page.epoch === earlier.page.epoch && page.stamp === earlier.page.stamp) return { ...earlier, answers }
      return yield* sourceOf(page, yield* askWith(questions, { where, alongside: readingOf(page.subject).statements }))
    }),
    surroundings: Effect.fnUntraced(function* (ids) {
      const { globals, results } = yield* readWithGlobals(
        isOpen,
        ids.length === 0 ? [] : [[surrounding, [JSON.stringify(ids)]]],
      )
      const { linked } = results[0] ? yield* withBlobs(selected(results[0], globals)) : emptyAnswer
      return { globals, linked }
    }),
    redirects: ({ after, limit }) =>
      Effect.map(read(isOpen, [[Queries.redirectsAfter, [after, limit]]]), ({ results }) =>
        results[0]!.map(({ id, state }) => ({ from: id, ...JSON.parse(state!) })),
      ),
    ask: (questions, editor) => askWith(questions, { editor }),
  })
})

export const layer: Layer.Layer<Published, never, Database | Blobs> = Layer.effect(Published, make)

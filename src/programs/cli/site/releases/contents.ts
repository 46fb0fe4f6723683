/** The commands that change what a release holds. */
import { TermEdits } from "../../../../services/site/api/NavigationApi.ts"
import { switchFlag } from "../../flags.ts"
import { siteClient } from "../client.ts"
import { showRelease } from "./describe.ts"
import { limits } from "../../../../services/site/model/Limits.ts"
import { documentArgument, documentNamed, releaseArgument, releaseNamed } from "./named.ts"
import { defaultSettings } from "../../../../services/site/model/Settings.ts"
import { TermKind } from "../../../../services/site/model/Term.ts"
import { SettingsEdits } from "../../../../services/site/api/SettingsApi.ts"
import * as Schema from "effect/Schema"
import { PendingType } from "../../../../services/site/model/Release.ts"
import { PartType } from "../../../../services/site/releases/Problems.ts"
import * as Option from "effect/Option"
import { Menu } from "../../../../services/site/model/Navigation.ts"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { CommandFailed } from "../../../../services/cli/CommandFailed.ts"
import * as Command from "effect/cli/Command"
import type { Codec } from "../../../../services/platform/Workflow.ts"
import * as Arr from "effect/Array"
import * as Argument from "effect/cli/Argument"

export const add = Command.make(
  "add",
  {
    release: releaseArgument,
    documents: documentArgument.pipe(Argument.atLeast(1)),
    unpublish: switchFlag("unpublish", "The release takes them down instead"),
  },
  Effect.fnUntraced(function* ({ release, documents, unpublish }) {
    const id = yield* releaseNamed(release)
    const action = unpublish ? "unpublish" : "publish"
    const ids = yield* Effect.forEach(documents, documentNamed, { concurrency: 4 })
    for (const some of Arr.chunksOf(ids, limits.pageSize)) {
      yield* (yield* siteClient).releases.addDocuments({
        params: { id },
        payload: { documents: some.map((one) => ({ id: one, action })) },
      })
    }
    yield* showRelease(id)
  }),
).pipe(Command.withDescription("Add documents, each as its draft is now"))

const fromJson = <A>(schema: Codec<A>, text: string) =>
  Schema.decodeEffect(Schema.fromJsonString(schema))(text, { onExcessProperty: "error" }).pipe(
    Effect.mapError(({ message }) => new CommandFailed({ message: `The value: ${message}` })),
  )

const termNamed = (id: string) => {
  const kind = TermKind.literals.find((name) => id.startsWith(`${name}/`))
  return kind
    ? Effect.succeed({ kind, slug: id.slice(kind.length + 1) })
    : Effect.fail(new CommandFailed({ message: "Name a term by its kind and slug, as in tags/jam." }))
}

const saveIn = Effect.fnUntraced(function* (release: string, type: PendingType, id: string, value: string) {
  const [{ navigation, settings }, query] = [yield* siteClient, { release }]
  switch (type) {
    case "menu":
      return yield* navigation.saveMenu({ params: { id }, query, payload: yield* fromJson(Menu, value) })
    case "redirect":
      return yield* navigation.saveRedirect({ query, payload: { from: id, to: value } })
    case "term":
      return yield* navigation.saveTerm({
        params: yield* termNamed(id),
        query,
        payload: yield* fromJson(TermEdits, value),
      })
    case "setting": {
      const isText = typeof (defaultSettings as Record<string, unknown>)[id] === "string"
      const edits = `{${JSON.stringify(id)}:${isText ? JSON.stringify(value) : value}}`
      return yield* settings.save({ query, payload: yield* fromJson(SettingsEdits, edits) })
    }
  }
})

const deleteIn = Effect.fnUntraced(function* (release: string, type: PendingType, id: string) {
  const [{ navigation }, query] = [yield* siteClient, { release }]
  switch (type) {
    case "menu":
      return yield* navigation.deleteMenu({ params: { id }, query })
    case "redirect":
      return yield* navigation.deleteRedirect({ query: { ...query, from: id } })
    case "term":
      return yield* navigation.deleteTerm({ params: yield* termNamed(id), query })
    case "setting":
      return yield* new CommandFailed({ message: "A setting cannot be deleted. Give it another value." })
  }
})

export const change = Command.make(
  "change",
  {
    release: releaseArgument,
    type: Argument.Literals("type", PendingType.literals),
    id: Argument.String("id").pipe(Argument.withDescription("Such as main, /old-address, tags/jam or title")),
    value: Argument.String("value").pipe(
      Argument.withDescription("A redirect's target or a setting's value; JSON for a menu or a term"),
      Argument.optional,
    ),
    remove: switchFlag("delete", "The release deletes it"),
  },
  Effect.fnUntraced(function* ({ type, id, value, remove, ...named }) {
    if (remove === Option.isSome(value))
      return yield* new CommandFailed({ message: "Give either a value or --delete." })
    const release = yield* releaseNamed(named.release)
    if (Option.isSome(value)) yield* saveIn(release, type, id, value.value)
    else yield* deleteIn(release, type, id)
    yield* showRelease(release)
  }),
).pipe(Command.withDescription("Change a menu, redirect, term or setting when the release goes live"))

const part = {
  release: releaseArgument,
  id: Argument.String("id").pipe(Argument.withDescription("A document's path or id, or with --type the id of that")),
  type: Flag.Literals("type", PartType.literals).pipe(
    Flag.withDescription("A document unless given"),
    Flag.withDefault("document"),
  ),
}

export const remove = Command.make(
  "remove",
  part,
  Effect.fnUntraced(function* ({ release, type, id }) {
    const [{ releases }, params] = [yield* siteClient, { id: yield* releaseNamed(release) }]
    if (type === "document")
      yield* releases.removeDocument({ params: { ...params, document: yield* documentNamed(id) } })
    else yield* releases.removeChange({ params, query: { type, id } })
    yield* showRelease(params.id)
  }),
).pipe(Command.withDescription("Take one thing out of a release"))

export const keep = Command.make(
  "keep",
  part,
  Effect.fnUntraced(function* ({ release, type, id }) {
    const params = { id: yield* releaseNamed(release) }
    yield* (yield* siteClient).releases.keep({
      params,
      payload: { type, id: type === "document" ? yield* documentNamed(id) : id },
    })
    yield* showRelease(params.id)
  }),
).pipe(Command.withDescription("Let one thing go live though it is older than what is live"))

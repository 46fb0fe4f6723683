/** What a person should know of a release ahead of time, though it can go live as it is. */
import { pathLinkedBy } from "./pins.ts"
import { allowedCollections, hiddenAmong } from "../people/tokenLimits.ts"
import { ownOrigins } from "../public/origins.ts"
import { mediaIdsIn } from "../../../services/site/model/Ids.ts"
import { changeOf } from "./pending.ts"
import { partOf, pendingPartOf, type Plan } from "./plan.ts"
import { Part, type ProblemKind, problemWith } from "../../../services/site/releases/Problems.ts"
import {
  type OpenRelease,
  type PendingChange,
  type PinnedDocument,
  Releases,
} from "../../../services/site/releases/Releases.ts"
import { Entities } from "../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import { Documents } from "../../../services/site/Documents.ts"
import * as Arr from "effect/Array"

/** Something in the release that leads to a document, by its id or by a path. */
interface Link {
  readonly from: Part
  readonly id?: string
  readonly path?: string
}

const linksOfDocument = (pinned: PinnedDocument): ReadonlyArray<Link> => {
  const [from, { edition, links }] = [partOf(pinned), pinned.pin]
  const ids = [...pinned.uses.filter((id) => mediaIdsIn(id).length === 0), ...(edition?.parent ? [edition.parent] : [])]
  return [...ids.map((id) => ({ from, id })), ...links.map((path) => ({ from, path }))]
}

const linksOfChange = (change: PendingChange, origins: ReadonlyArray<string>): ReadonlyArray<Link> => {
  const [from, { state }] = [pendingPartOf(change), changeOf(change)]
  if (state === null) return []
  if ("document" in state) return [{ from, id: state.document }]
  const urls = "items" in state ? state.items.map(({ url }) => url) : "url" in state ? [state.url] : []
  return urls.flatMap((url) => pathLinkedBy(url, "/", origins) ?? []).map((path) => ({ from, path }))
}

const linksNotLive = Effect.fnUntraced(function* (open: OpenRelease, plan: Plan) {
  const [entities, origins] = [yield* Entities, yield* ownOrigins]
  const links = [
    ...open.documents.flatMap(linksOfDocument),
    ...open.changes.flatMap((change) => linksOfChange(change, origins)),
  ]
  const paths = [...new Set(links.flatMap(({ path }) => path ?? []))]
  const holders = (yield* Effect.forEach(Arr.chunksOf(paths, 500), (yield* Documents).holdersOf)).flat()
  const ids = [...new Set([...links.flatMap(({ id }) => id ?? []), ...holders.map(({ id }) => id)])]
  const after = new Map(Array.from(yield* entities.getMany("document", ids), ([id, { state }]) => [id, state]))
  for (const { change } of plan.outcomes) after.set(change.id, change.state)

  const livePaths = new Set(plan.outcomes.flatMap(({ change }) => change.state.live?.path ?? []))
  const redirected = new Set(
    plan.changes.flatMap(({ type, id, state }) =>
      type === "redirect" && state && ("url" in state || "document" in state) ? id : [],
    ),
  )
  const holderAt = new Map(holders.flatMap(({ type, id, path }) => (type === "document" ? [[path, id]] : [])))
  const hidden = new Set(yield* hiddenAmong(ids))
  const deadEnd = ({ id, path = "" }: Link): string | undefined => {
    if (id !== undefined && hidden.has(id)) return "a document of another collection"
    if (id !== undefined)
      return after.get(id)?.live ? undefined : (after.get(id)?.draft.path ?? "a document that is gone")
    if (!holderAt.has(path) || livePaths.has(path) || redirected.has(path)) return undefined
    return after.get(holderAt.get(path)!)?.live?.path === path ? undefined : path
  }
  const problems = links.flatMap((link) => {
    const target = deadEnd(link)
    return target ? problemWith(link.from, "not-live", `It links to ${target}, which will not be live.`) : []
  })
  return [...new Map(problems.map((problem) => [`${problem.id} ${problem.message}`, problem])).values()]
})

export const warningsOf = Effect.fnUntraced(function* (open: OpenRelease, plan: Plan) {
  const releases = yield* Releases
  const { id } = open.release
  const [links, clashes, referrers] = yield* Effect.all(
    [linksNotLive(open, plan), releases.clashes(id), releases.referrers(id)],
    {
      concurrency: "unbounded",
    },
  )
  // A token that is limited to collections may not know of other releases.
  const isLimited = (yield* allowedCollections) !== undefined
  const releaseNamed = (name: string): string => (isLimited ? "another release" : `the release "${name}"`)
  const parts = [...open.documents.map(partOf), ...open.changes.map(pendingPartOf)]
  const byKey = new Map(parts.map((part) => [`${part.type} ${part.id}`, part]))
  // The release may have changed between the two reads.
  const about = (key: string, kind: ProblemKind, message: string) => {
    const part = byKey.get(key)
    return part ? problemWith(part, kind, message) : []
  }
  return [
    ...links,
    ...referrers.flatMap(({ target, title }) =>
      about(`document ${target}`, "not-live", `"${title || "Untitled"}" refers to it, and will stay live.`),
    ),
    ...clashes.flatMap((clash) =>
      about(`${clash.type} ${clash.id}`, "clash", `It is also in ${releaseNamed(clash.name)}.`),
    ),
    ...open.documents.flatMap(({ document }) =>
      document.state.schedule ? about(`document ${document.id}`, "clash", "It also has a schedule of its own.") : [],
    ),
  ]
})

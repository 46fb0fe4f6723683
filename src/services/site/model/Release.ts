/** A release is a named set of changes that go live in one commit. Its documents are those that have a `Pin` for it. */
import { scheduleFields } from "./Document.ts"
import * as Schema from "effect/Schema"
import { Permission } from "../Access.ts"
import type { EntityDefinition } from "./EntityDefinition.ts"

/** When a run did something to the release, and for whom. */
const Act = Schema.Struct({ at: Schema.Int, by: Schema.String, runId: Schema.String })

export const Release = Schema.Struct({
  name: Schema.String,
  /** The id of the person who made it, and of the API token that they used. */
  owner: Schema.String,
  token: Schema.optionalKey(Schema.String),
  /** That token was limited to these collections. The release holds nothing else, so the token may see all of it. */
  collections: Schema.optionalKey(Schema.Array(Schema.String)),
  schedule: Schema.NullOr(
    Schema.Struct({
      ...scheduleFields,
      /** What whoever set it must still be allowed when its time comes. */
      needs: Schema.Array(Permission),
      /** How many changes it had, which tells whether a rewind has since taken one out or brought one back. */
      size: Schema.Int,
    }),
  ),
  published: Schema.NullOr(Act),
  /** It was live, and is open again. */
  undone: Schema.optionalKey(Act),
})
export type Release = typeof Release.Type

export const releaseEntity: EntityDefinition<Release> = {
  schema: Release,
  noun: "release",
  stales: "no page",
  label: "name",
}

export const ReleaseStatus = Schema.Literals(["open", "scheduled", "published"])
export type ReleaseStatus = typeof ReleaseStatus.Type

export const releaseStatusOf = ({ published, schedule }: Release): ReleaseStatus =>
  published ? "published" : schedule ? "scheduled" : "open"

/** The types other than documents that a release can change, and what changing each needs. */
export const pendingTypes = { menu: "organize", redirect: "organize", term: "organize", setting: "configure" } as const
export type PendingType = keyof typeof pendingTypes
export const PendingType = Schema.Literals(Object.keys(pendingTypes) as Array<PendingType>)

export const isPendingType = (type: string): type is PendingType => Object.hasOwn(pendingTypes, type)

/** A change to a menu, redirect, term or setting that waits in a release. */
export const Pending = Schema.Struct({
  release: Schema.String,
  type: PendingType,
  id: Schema.String,
  /** As it would be stored. Null deletes the entity. */
  state: Schema.Json,
  /** A digest of the state that it was made to replace. */
  replaces: Schema.String,
})
export type Pending = typeof Pending.Type

export const pendingEntity: EntityDefinition<Pending> = {
  schema: Pending,
  noun: "planned change",
  stales: "no page",
  label: "id",
  references: [{ to: "release", at: "release" }],
}

export const pendingId = ({ release, type, id }: Pick<Pending, "release" | "type" | "id">): string =>
  `${release}/${type}/${id}`

import * as Schema from "effect/Schema"
import type { EntityDefinition } from "./EntityDefinition.ts"

/** Everything that a page shows of one document. A document has a draft edition, and may have a live one. */
export const Edition = Schema.Struct({
  /** The id of its field values. */
  content: Schema.String,
  /** Empty until the document has a title or is given one. */
  slug: Schema.String,
  path: Schema.String,
  /** The path was given, as by an import, and does not follow the collection's pattern. */
  pinned: Schema.Boolean,
  /** The date shown and sorted by. The first publish sets it if nobody has. */
  date: Schema.NullOr(Schema.Int),
  /** Ids of tags, categories and authors, in order. */
  terms: Schema.Array(Schema.String),
  parent: Schema.NullOr(Schema.String),
})
export type Edition = typeof Edition.Type

export const LiveEdition = Schema.Struct({ ...Edition.fields, date: Schema.Int, publishedAt: Schema.Int })
export type LiveEdition = typeof LiveEdition.Type

export const Document = Schema.Struct({
  collection: Schema.String,
  /** The id of the person who made it. */
  owner: Schema.String,
  draft: Edition,
  live: Schema.NullOr(LiveEdition),
  /** At that time the draft is published. A held schedule waits for a person instead. */
  schedule: Schema.NullOr(
    Schema.Struct({
      at: Schema.Int,
      held: Schema.Boolean,
      /** Why it is held. */
      reason: Schema.optionalKey(Schema.String),
      /** The ids of the person who set it, and of the API token that they used. */
      by: Schema.optionalKey(Schema.String),
      token: Schema.optionalKey(Schema.String),
      /** They lacked `organize`, so it may not hide a redirect that is made before its time. */
      mayOrganize: Schema.optionalKey(Schema.Literal(false)),
    }),
  ),
  /** Where it was last live, so that a move leaves a redirect even across an unpublish. */
  publishedPath: Schema.NullOr(Schema.String),
  trashed: Schema.Boolean,
  /** Identifies the Markdown folder that it was imported from. */
  origin: Schema.optionalKey(Schema.String),
  /** Why the import that last wrote it made it a draft, if only because the old site may have restricted it. */
  importHold: Schema.optionalKey(Schema.String),
})
export type Document = typeof Document.Type

export const documentEntity: EntityDefinition<Document> = {
  schema: Document,
  noun: "document",
  stales: "projection",
  addresses: ["draft.path", "live.path"],
  trash: "trashed",
  // What its field values refer to is in its contents' `uses`.
  references: [
    { to: "collection", at: "collection", whenMissing: "no-collection" },
    { to: "term", at: "draft.terms" },
    { to: "term", at: "live.terms" },
    { to: "document", at: "draft.parent" },
    { to: "document", at: "live.parent" },
  ],
}

export const Status = Schema.Literals(["draft", "scheduled", "published", "trashed"])
export type Status = typeof Status.Type

export const statusOf = (document: Document): Status => {
  if (document.trashed) return "trashed"
  if (document.live) return "published"
  return document.schedule ? "scheduled" : "draft"
}

export const overdueReason = (arrival: "an import" | "a restore" | "a rewind"): string =>
  `Its time had passed when ${arrival} brought it here, and it may have been cancelled in the meantime.`

export const lostAccessReason = "Whoever scheduled it may no longer publish it."

/** Why the document waits for a person, if its schedule or an import has held it. */
export const holdReasonOf = ({ schedule, importHold, trashed }: Document): string | null =>
  trashed ? null : ((schedule ? schedule.reason : importHold) ?? null)

export const sameEdition = (a: Edition, b: Edition): boolean =>
  a.content === b.content &&
  a.slug === b.slug &&
  a.path === b.path &&
  a.date === b.date &&
  a.parent === b.parent &&
  a.terms.join("\n") === b.terms.join("\n")

/** The document with its draft live. The draft's path must already be the one that it is to have. */
export const published = ({ importHold: _, ...document }: Document, now: number): Document => {
  const draft = { ...document.draft, date: document.draft.date ?? now }
  return { ...document, draft, live: { ...draft, publishedAt: now }, schedule: null, publishedPath: draft.path }
}

export const withdrawn = (document: Document): Document => ({ ...document, live: null, schedule: null })

export const withoutTerm = (document: Document, term: string): Document => {
  const without = <E extends Edition>(edition: E): E => ({
    ...edition,
    terms: edition.terms.filter((id) => id !== term),
  })
  return { ...document, draft: without(document.draft), live: document.live && without(document.live) }
}

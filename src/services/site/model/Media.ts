import * as Schema from "effect/Schema"

/** The bytes are at `media/<id>` in R2, and never change. */
export const Media = Schema.Struct({
  name: Schema.String,
  contentType: Schema.String,
  size: Schema.Int,
  width: Schema.NullOr(Schema.Int),
  height: Schema.NullOr(Schema.Int),
  alt: Schema.String,
  owner: Schema.String,
  /** When it went to the trash. */
  deletedAt: Schema.NullOr(Schema.Int),
})
export type Media = typeof Media.Type

export const mediaKey = (id: string): string => `media/${id}`

export const mediaUrl = (id: string, media: Media): string => `/media/${id}/${encodeURIComponent(media.name)}`

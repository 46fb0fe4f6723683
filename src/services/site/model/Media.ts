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

/** The only values of `?w=`. Each resized copy is paid for, so a visitor cannot ask for any other. */
export const photoWidths = [320, 640, 960, 1280, 1920, 2560] as const

const resizable = ["image/jpeg", "image/png", "image/webp"]

/** The widths that `?w=` makes this file narrower at: none unless it is a photo. Without `?w=` it has its own width. */
export const widthsOf = ({ contentType, width }: Media): ReadonlyArray<number> =>
  resizable.includes(contentType) ? photoWidths.filter((offered) => offered < (width ?? 0)) : []

export const mediaTag = (id: string): string => `media:${id}`

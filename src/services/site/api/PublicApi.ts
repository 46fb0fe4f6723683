import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { IsoTime } from "../../platform/Instant.ts"
import { NotFound } from "../../platform/Refusals.ts"
import { limits } from "../model/Limits.ts"
import { NextPage, PageSize } from "./Paging.ts"

const Terms = Schema.Array(Schema.Struct({ id: Schema.String, name: Schema.String, url: Schema.String }))

export const PublicMedia = Schema.Struct({
  url: Schema.String,
  name: Schema.String,
  contentType: Schema.String,
  alt: Schema.String,
  width: Schema.NullOr(Schema.Int),
  height: Schema.NullOr(Schema.Int),
  /** Empty unless it is a photo. */
  srcset: Schema.String,
})
export type PublicMedia = typeof PublicMedia.Type

export const PublicSummary = Schema.Struct({
  id: Schema.String,
  collection: Schema.String,
  url: Schema.String,
  title: Schema.String,
  excerpt: Schema.String,
  date: IsoTime,
  publishedAt: IsoTime,
  image: Schema.NullOr(PublicMedia),
  tags: Terms,
  categories: Terms,
  authors: Terms,
})
export type PublicSummary = typeof PublicSummary.Type

export const PublicDocument = Schema.Struct({
  ...PublicSummary.fields,
  /** As they were typed. A media field is its file, and a reference is there only while its document is live. */
  fields: Schema.Record(Schema.String, Schema.Json),
  /** Markdown, HTML and blocks fields, rendered and sanitised. Only these may be written into a page as they are. */
  html: Schema.Record(Schema.String, Schema.String),
})
export type PublicDocument = typeof PublicDocument.Type

export const PublicList = Schema.Struct({ documents: Schema.Array(PublicSummary), next: NextPage })

export const SearchResults = Schema.Struct({
  hits: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      collection: Schema.String,
      url: Schema.String,
      title: Schema.String,
      date: IsoTime,
      /** HTML: escaped text, with `<mark>` around the words that were asked for. */
      snippet: Schema.String,
    }),
  ),
  next: NextPage,
})

export const defaultHits = 20

const cursor = (pattern: RegExp) =>
  Schema.optionalKey(Schema.String.check(Schema.isPattern(pattern, { message: 'Expected the "next" of a reply' })))

/** Published content, for anyone. */
export class PublicApi extends HttpApiGroup.make("public")
  .add(
    HttpApiEndpoint.get("search", "/search", {
      query: {
        q: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(limits.queryLength))),
        after: cursor(/^\d{1,6}$/),
        limit: PageSize,
      },
      success: SearchResults,
    }),
    HttpApiEndpoint.get("list", "/documents", {
      query: {
        /** With neither this nor `term`, the home page's collection. */
        collection: Schema.optionalKey(Schema.String),
        /** Such as `tags/pastry`. */
        term: Schema.optionalKey(Schema.String),
        after: cursor(/^-?\d{1,16}\.[\w-]{1,100}$/),
        limit: PageSize,
      },
      success: PublicList,
      error: NotFound,
    }),
    HttpApiEndpoint.get("get", "/documents/:id", {
      params: { id: Schema.String },
      success: PublicDocument,
      error: NotFound,
    }),
  )
  .prefix("/api") {}

import { releaseQuery } from "./ReleasesApi.ts"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { limits } from "../model/Limits.ts"
import { DeadEnd, Link, Menu, RedirectStatus } from "../model/Navigation.ts"
import { Name } from "../model/Person.ts"
import { Term, TermKind, TermTranslations } from "../model/Term.ts"
import { NextPage, PageSize } from "./Paging.ts"

/** The version that was edited, if the caller wants to be refused when it is no longer the latest. */
const version = Schema.optionalKey(Schema.Int)
const Short = Schema.String.check(Schema.isMaxLength(limits.pathLength))
const page = { prefix: Schema.optionalKey(Short), after: Schema.optionalKey(Short), limit: PageSize, ...releaseQuery }
const error = [NotFound, Conflict] as const

export const MenuDetail = Schema.Struct({ id: Schema.String, version: Schema.Int, ...Menu.fields })
export const TermDetail = Schema.Struct({
  slug: Schema.String,
  url: Schema.String,
  version: Schema.Int,
  ...Term.fields,
})

export const TermEdits = Schema.Struct({
  name: Schema.optionalKey(Name),
  description: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(limits.textLength))),
  body: Schema.optionalKey(Schema.NullOr(Schema.String.check(Schema.isMaxLength(2 * limits.textLength)))),
  picture: Schema.optionalKey(Schema.NullOr(Short)),
  /** Such as `categories/baking`. */
  parent: Schema.optionalKey(Schema.NullOr(Short)),
  translations: Schema.optionalKey(Schema.NullOr(TermTranslations)),
  version,
})

export const RedirectInput = Schema.Struct({
  from: Short,
  /** None with the status 410. */
  to: Schema.optionalKey(Schema.NullOr(Link)),
  /** 301 if left out. */
  status: Schema.optionalKey(RedirectStatus),
})
export type RedirectInput = typeof RedirectInput.Type

export const RedirectDetail = Schema.Struct({
  from: Schema.String,
  /** Null with the status 410, and while the document that it follows is not live. */
  to: Schema.NullOr(Schema.String),
  document: Schema.NullOr(Schema.String),
  status: RedirectStatus,
  version: Schema.Int,
})
export type RedirectDetail = typeof RedirectDetail.Type

export const RedirectsImported = Schema.Struct({
  added: Schema.Int,
  changed: Schema.Int,
  unchanged: Schema.Int,
  /** Rows that are switched off, or only add or drop a final slash. */
  skipped: Schema.optionalKey(Schema.Int),
})
export type RedirectsImported = typeof RedirectsImported.Type

export const BrokenLink = Schema.Struct({
  link: Schema.String,
  problem: DeadEnd,
  /** Where it stands. A document's is in its live edition. */
  type: Schema.Literals(["menu", "document", "term", "redirect"]),
  id: Schema.String,
  title: Schema.String,
  /** A document's field, a menu item's label, or the language of a term's translation. */
  part: Schema.NullOr(Schema.String),
})
export type BrokenLink = typeof BrokenLink.Type

const csv = { contentType: "text/csv" }

const menu = {
  id: Schema.String.check(
    Schema.isPattern(/^[a-z][a-z0-9-]{0,63}$/, { message: "Expected a name in lower case, such as main" }),
  ),
}
const term = { kind: TermKind, slug: Schema.String }

export class NavigationApi extends HttpApiGroup.make("navigation")
  .add(
    HttpApiEndpoint.get("menus", "/menus", {
      query: releaseQuery,
      success: Schema.Struct({ menus: Schema.Array(MenuDetail) }),
      error: NotFound,
    }).annotate(Needs, "read"),
    HttpApiEndpoint.put("saveMenu", "/menus/:id", {
      params: menu,
      query: releaseQuery,
      payload: Schema.Struct({ ...Menu.fields, version }),
      success: MenuDetail,
      error,
    }).annotate(Needs, "organize"),
    HttpApiEndpoint.delete("deleteMenu", "/menus/:id", { params: menu, query: releaseQuery, error }).annotate(
      Needs,
      "organize",
    ),
    HttpApiEndpoint.get("redirects", "/redirects", {
      query: page,
      success: Schema.Struct({ redirects: Schema.Array(RedirectDetail), next: NextPage }),
      error: NotFound,
    }).annotate(Needs, "read"),
    HttpApiEndpoint.put("saveRedirect", "/redirects", {
      query: releaseQuery,
      payload: Schema.Struct({ ...RedirectInput.fields, version }),
      success: RedirectDetail,
      error,
    }).annotate(Needs, "organize"),
    HttpApiEndpoint.delete("deleteRedirect", "/redirects", { query: { from: Short, ...releaseQuery }, error }).annotate(
      Needs,
      "organize",
    ),
    HttpApiEndpoint.get("exportRedirects", "/redirects/csv", {
      query: releaseQuery,
      success: Schema.Uint8Array.pipe(HttpApiSchema.asUint8Array(csv)),
      error: NotFound,
    }).annotate(Needs, "organize"),
    /** The body is the file itself. If a row is wrong, nothing is imported. */
    HttpApiEndpoint.post("importRedirects", "/redirects/csv", {
      query: { dryRun: Schema.optionalKey(Schema.Boolean), ...releaseQuery },
      payload: Schema.Uint8Array.pipe(HttpApiSchema.asUint8Array(csv)),
      success: RedirectsImported,
      error,
    }).annotate(Needs, "organize"),
    /** Each request checks a further part of the site, so a reply without links may still have a `next`. */
    HttpApiEndpoint.get("brokenLinks", "/broken-links", {
      query: { after: Schema.optionalKey(Schema.String) },
      success: Schema.Struct({ links: Schema.Array(BrokenLink), checked: Schema.Int, next: NextPage }),
    }).annotate(Needs, "organize"),
    HttpApiEndpoint.get("terms", "/terms/:kind", {
      params: { kind: TermKind },
      query: { ...page, search: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(limits.queryLength))) },
      success: Schema.Struct({ terms: Schema.Array(TermDetail), next: NextPage }),
      error: NotFound,
    }).annotate(Needs, "read"),
    HttpApiEndpoint.patch("saveTerm", "/terms/:kind/:slug", {
      params: term,
      query: releaseQuery,
      payload: TermEdits,
      success: TermDetail,
      error,
    }).annotate(Needs, "organize"),
    HttpApiEndpoint.post("mergeTerm", "/terms/:kind/:slug/merge", {
      params: term,
      /** The id of the term that stays, such as `tags/pastry`. */
      payload: Schema.Struct({ into: Short }),
      success: TermDetail,
      error,
    }).annotate(Needs, "organize"),
    HttpApiEndpoint.delete("deleteTerm", "/terms/:kind/:slug", { params: term, query: releaseQuery, error }).annotate(
      Needs,
      "organize",
    ),
  )
  .middleware(Access)
  .prefix("/api/admin") {}

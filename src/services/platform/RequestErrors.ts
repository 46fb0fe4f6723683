import * as HttpApi from "effect/http-api/HttpApi"
import type * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as SchemaIssue from "effect/SchemaIssue"
import { BadRequest, type Path, TooLarge, Unavailable } from "./Refusals.ts"
import type { StorageError } from "./StorageError.ts"

const sent = [BadRequest, TooLarge, Unavailable] as const

/**
 * On every route of both APIs: a request that cannot be read, or cannot be served now, is told why. A handler may also
 * fail with StorageError, which is answered as Unavailable and so is in the type but not in the contract.
 */
export class RequestErrors extends HttpApiMiddleware.Service<RequestErrors>()("pawl/platform/RequestErrors", {
  error: sent as ReadonlyArray<(typeof sent)[number] | typeof StorageError>,
}) {}

/**
 * Makes every route of the API refuse a body key or query parameter that it does not declare. To drop one would be to
 * do something other than what was asked.
 */
export const withRequestErrors = <Id extends string, Groups extends HttpApiGroup.Constraint>(
  api: HttpApi.HttpApi<Id, Groups>,
) => {
  const strict = api
    .middleware(RequestErrors)
    .annotate(HttpApi.PayloadParseOptions, { onExcessProperty: "error" })
    .annotate(HttpApi.QueryParseOptions, { onExcessProperty: "error" })
  // HttpApi runs the middleware that was added last first. Ours must follow authentication, so that no stranger's body
  // is read. These endpoints are the copies that `middleware` has just made.
  HttpApi.reflect(strict, {
    onGroup: () => {},
    onEndpoint: ({ endpoint }) =>
      void Object.assign(endpoint, { middlewares: new Set([RequestErrors, ...endpoint.middlewares]) }),
  })
  return strict
}

export const unknownKey = "This route takes no such key"

/** Each member of a union reports an issue, often about a key that is right for another member. Those come last. */
export const mainIssue = (issue: SchemaIssue.Issue, checkHook = SchemaIssue.defaultCheckHook) => {
  const declared = new Set<PropertyKey>()
  const leafHook: SchemaIssue.LeafHook = (leaf) => {
    if (leaf._tag !== "UnexpectedKey") return SchemaIssue.defaultLeafHook(leaf)
    if (leaf.ast._tag === "Objects") for (const { name } of leaf.ast.propertySignatures) declared.add(name)
    return unknownKey
  }
  const { issues } = SchemaIssue.makeFormatterStandardSchemaV1({ leafHook, checkHook })(issue)
  const ranked = issues.map(({ path: keys = [], message: problem }) => {
    const path: Path = keys.map((key) => (typeof key === "number" ? key : (key as string).slice(0, 300)))
    return { path, problem, rank: problem !== unknownKey ? 0 : declared.has(path.at(-1) ?? "") ? 2 : 1 }
  })
  return ranked.toSorted((a, b) => a.rank - b.rank)[0] ?? { path: [], problem: "" }
}

/** Walks the contract, so a route that joins it is tested from then on. */
import { expect, it } from "@effect/vitest"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as TestClock from "effect/testing/TestClock"
import { afterAll } from "vitest"
import { SiteApi } from "../../../src/services/site/SiteApi.ts"
import { furnish, query, run } from "../../support/backup.ts"
import { join, password } from "../../support/people.ts"
import { settled } from "../../support/publishing.ts"
import { makeTally, seeds } from "../../support/seeds.ts"
import { admin, adminToken, site, startOfTests, visit } from "../../support/site.ts"
import { awkwardNumbers, awkwardTexts, awkwardValues, unexplained } from "./badInput.ts"
import { chanceOf } from "./chance.ts"

const tally = makeTally()
afterAll(tally.report)

const { paths, components } = JSON.parse(JSON.stringify(OpenApi.fromApi(SiteApi)))
const routes = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) =>
    Object.assign({ path, method: method.toUpperCase() }, operation),
  ),
)

/** Mostly of the shape that `schema` asks for, so that it gets past the door. `known` are names that the site has. */
const valueFor = (schema, chance, known, depth = 0) => {
  const inner = (part) => valueFor(part ?? {}, chance, known, depth + 1)
  if (chance.oneIn(40) || depth > 5) return chance.pick([...awkwardValues, "a", 1])
  if (schema.$ref) return inner(components.schemas[schema.$ref.split("/").at(-1)])
  if (schema.enum) return chance.pick(schema.enum)
  if (schema.anyOf ?? schema.oneOf) return inner(chance.pick(schema.anyOf ?? schema.oneOf))
  switch (schema.type ?? chance.pick(["string", "string", "number", "array", "object"])) {
    case "string":
      return chance.pick(chance.oneIn(3) ? known : awkwardTexts)
    case "array":
      return Array.from({ length: chance.below(3) }, () => inner(schema.items))
    case "object": {
      const open = { [chance.pick(["title", "body", "summary", "image", "friend"])]: {} }
      const wanted = Object.entries(schema.properties ?? open).filter(
        ([name]) => !schema.properties || schema.required?.includes(name) || chance.oneIn(4),
      )
      return Object.fromEntries(
        wanted.map(([name, part]) => [name, name === "collection" && !chance.oneIn(4) ? "posts" : inner(part)]),
      )
    }
    case "boolean":
      return chance.oneIn(2)
    case "null":
      return null
    default:
      return chance.pick(awkwardNumbers)
  }
}

const inLink = (value) => encodeURIComponent((typeof value === "string" ? value : JSON.stringify(value)).toWellFormed())

/** Each name with the word that comes before it in a route. */
const namesOnSite = query(`
  SELECT type AS kind, id FROM entities UNION SELECT 'run', id FROM runs UNION SELECT 'backup', id FROM backups
  UNION SELECT 'people', id FROM users UNION SELECT 'field', 'body' ORDER BY 1, 2`)

const requestFor = ({ path, method, parameters, requestBody }, chance, names) => {
  const known = names.map(({ id }) => id)
  const filled = path.replace(/(\w+)\/\{\w+\}|\{\w+\}|\*/g, (_, before) => {
    const fitting = names.filter(({ kind }) => before?.startsWith(kind)).map(({ id }) => id)
    const name =
      fitting.length > 0 && !chance.oneIn(5) ? chance.pick(fitting) : chance.pick([...awkwardTexts, ...known])
    return `${before ? `${before}/` : ""}${inLink(name)}`
  })
  const search = (parameters ?? [])
    .filter((parameter) => parameter.in === "query" && (parameter.required || chance.oneIn(2)))
    .map(({ name, schema }) => `${name}=${inLink(valueFor(schema, chance, known))}`)
  const [[type, { schema }]] = Object.entries(requestBody?.content ?? { "application/json": {} })
  const body = method === "GET" ? undefined : JSON.stringify(valueFor(schema ?? {}, chance, known))
  const headers = { authorization: `Bearer ${adminToken}`, "content-type": type, "sec-fetch-site": "same-origin" }
  return [
    `${filled}?${search.join("&")}`,
    { method, headers, body: body && chance.oneIn(30) ? body.slice(0, -1) : body },
  ]
}

const pageRequest = (chance, names) => {
  const text = () => chance.pick([inLink, (raw) => raw.toWellFormed()])(chance.pick(awkwardTexts))
  const media = chance.pick(names.filter(({ kind }) => kind === "media"))?.id
  const starts = ["/", "/posts/", "/tags/", "/page/", "/sitemap-", "/search?q=", "/search?q=a&page=", "/?p=", "/admin/"]
  const start = chance.pick([
    ...starts,
    "/_pawl/preview/",
    "/_pawl/themes/",
    `/media/${media}/`,
    `/media/${media}/a?w=`,
  ])
  const header = chance.pick(["range", "if-none-match", "if-range", "cookie", "accept", "authorization"])
  const value = chance.pick(["bytes=", "bytes=9-", "Bearer ", "__Host-pawl-sign-in=", ""]) + inLink(text())
  return [
    start + text() + chance.pick(["", "", "/feed.xml", ".xml"]),
    { method: chance.pick(["GET", "GET", "HEAD"]), headers: { [header]: value } },
  ]
}

const fuzz = Effect.fnUntraced(function* (chance, log) {
  yield* furnish
  yield* join("Ada", "editor")
  yield* run("/backups")
  const { token } = yield* admin("POST", "/tokens", { name: "spare", permissions: ["read"] })
  const [{ password_hash: hash }] = yield* query("SELECT password_hash FROM users")
  const leaks = (text) => [adminToken, token, password, hash].some((secret) => text.includes(secret))
  const faults = []

  const attempt = Effect.fnUntraced(function* ([link, init]) {
    const logged = log.length
    const { status, text, headers } = yield* visit(link, init)
    tally.add(`answer: ${status}`)
    const isUnavailable = status === 503 && log.length === logged
    if ((status >= 500 && !isUnavailable) || leaks(text + JSON.stringify([...headers]))) {
      faults.push(
        `${status} ${init.method} ${link.slice(0, 200)} ${init.body?.slice(0, 300)} ${log.at(-1)?.slice(0, 400)}`,
      )
    }
    if (status === 202) yield* settled
  })

  // What empties the site comes last.
  const empties = ({ path }) => Number(/clear|restore|rewind/.test(path))
  for (const route of routes
    .map((route) => [empties(route) * 1000 + chance.below(1000), route])
    .toSorted(([a], [b]) => a - b)
    .map(([, route]) => route)) {
    const names = yield* namesOnSite
    for (let tries = route.requestBody ? 12 : route.parameters?.length ? 4 : 1; tries > 0; tries--)
      yield* attempt(requestFor(route, chance, names))
    yield* attempt(pageRequest(chance, names))
    // Whatever was let in must not break a page.
    const live = chance.pick(yield* query("SELECT path FROM live_documents"))?.path ?? "/"
    yield* attempt([chance.pick(["/", "/feed.xml", "/sitemap.xml", encodeURI(live), encodeURI(live)]), {}])
  }
  const errors = (yield* query("SELECT error FROM runs WHERE error IS NOT NULL")).map(({ error }) => error)
  expect([...faults, ...errors.filter((error) => unexplained.test(error)), ...log.filter(leaks)]).toEqual([])
})

for (const seed of seeds(1)) {
  it.effect(`no request gets a 500, hangs or gives a secret away (seed ${seed})`, () => {
    const log = []
    const logger = Logger.make(({ message, cause }) => log.push(`${String(message)} ${Cause.pretty(cause)}`))
    const layer = Layer.provideMerge(site, Logger.layer([logger]))
    return Effect.andThen(TestClock.setTime(startOfTests), Effect.provide(fuzz(chanceOf(seed), log), layer))
  })
}

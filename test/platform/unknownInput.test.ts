/** Walks both contracts, so a route that joins one is tested from then on. */
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as OpenApi from "effect/http-api/OpenApi"
import { CronApi } from "../../src/services/cron/CronApi.ts"
import { SiteApi } from "../../src/services/site/SiteApi.ts"
import { startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"
import { admin, adminToken, createPost, send, siteTest, visit } from "../support/site.ts"

const unknown = "surplus"

const upload = `upload_${"0".repeat(26)}`
const texts = ["a", upload, "2027-01-04T09:00:00Z", "/a", "a@example.org", "https://a.example/", "1"]

/** Requests that fit the contract but for one unknown key: in the query, and in each object that a body can hold. */
const requestsWithUnknownKey = (api) => {
  const { paths, components } = JSON.parse(JSON.stringify(OpenApi.fromApi(api)))
  const resolved = (schema) => (schema.$ref ? resolved(components.schemas[schema.$ref.split("/").at(-1)]) : schema)
  const membersOf = (schema) => schema.anyOf ?? schema.oneOf
  const required = (schema) =>
    Object.fromEntries(
      (schema.required ?? []).map((key) => [key, key === "upload" ? upload : valid(schema.properties[key])]),
    )

  const valid = (part) => {
    const schema = Object.assign({}, resolved(part), ...(resolved(part).allOf ?? []))
    if (schema.enum) return schema.enum[0]
    if (membersOf(schema)) return valid(membersOf(schema)[0])
    if (schema.format === "date-time") return "2027-01-04T09:00:00Z"
    if (schema.type === "string") return texts.find((text) => new RegExp(schema.pattern ?? "").test(text)) ?? "a"
    return { object: () => required(schema), array: () => [], boolean: () => true }[schema.type]?.() ?? 1
  }

  const spoiled = (part, depth = 0) => {
    const schema = resolved(part)
    if (depth > 8) return []
    if (membersOf(schema)) return membersOf(schema).flatMap((member) => spoiled(member, depth + 1))
    if (schema.items) return spoiled(schema.items, depth + 1).map((item) => [item])
    if (schema.properties === undefined) return []
    const deeper = Object.entries(schema.properties).flatMap(([key, inner]) =>
      spoiled(inner, depth + 1).map((value) => ({ [key]: value })),
    )
    return [{ [unknown]: 1 }, ...deeper].map((extra) => Object.assign(required(schema), extra))
  }

  return Object.entries(paths).flatMap(([template, methods]) =>
    Object.entries(methods).flatMap(([verb, { parameters = [], requestBody }]) => {
      const method = verb.toUpperCase()
      const valueOf = ({ name, schema }) => (name === "gate" ? "web-crons" : valid(schema))
      const path = template.replace(/\{(\w+)\}/g, (_, name) => valueOf(parameters.find((one) => one.name === name)))
      const query = parameters.filter((one) => one.in === "query" && one.required)
      const url = `${path}?${query.map((one) => `${one.name}=${valueOf(one)}`).join("&")}`
      const json = requestBody?.content["application/json"]?.schema
      const noBody = requestBody === undefined && method !== "GET"
      const bodies = json ? spoiled(json) : noBody ? [{ [unknown]: 1 }] : []
      return [
        { method, url: `${url}&${unknown}=1` },
        ...bodies.map((body) => ({ method, url, body: JSON.stringify(body) })),
      ]
    }),
  )
}

const initOf = ({ method, body }, token) => ({
  method,
  body,
  headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
})

const namesTheKey = (status, text) => status === 400 && JSON.parse(text).field?.split(".").at(-1) === unknown

siteTest("every route of the site refuses a key or parameter that it does not know, by name", function* () {
  const requests = requestsWithUnknownKey(SiteApi)
  expect(requests.some(({ body }) => /"items":\[\{.*surplus/.test(body))).toBe(true)
  const missed = []
  for (const request of requests) {
    const { status, text } = yield* visit(request.url, initOf(request, adminToken))
    if (!namesTheKey(status, text)) missed.push({ ...request, text })
  }
  expect(missed).toEqual([])
})

it("every route of Cron Control does the same", async () => {
  const cron = await startCron({})
  const requests = requestsWithUnknownKey(CronApi)
  expect(requests.some(({ body }) => /"acquire".*surplus/.test(body))).toBe(true)
  const missed = []
  for (const request of requests) {
    const token = request.url.startsWith("/control") ? secrets.operator : secrets.gate
    const reply = await cron.fetch(new Request(`https://cron.test${request.url}`, initOf(request, token)))
    const text = await reply.text()
    if (!namesTheKey(reply.status, text)) missed.push({ ...request, text })
  }
  expect(missed).toEqual([])
})

const post = (path, body, type = "application/x-www-form-urlencoded") =>
  visit(`/api/admin${path}`, {
    method: "POST",
    body,
    headers: { authorization: `Bearer ${adminToken}`, "content-type": type, "content-length": `${body.length}` },
  })

siteTest("a time in the body of a publish or an unpublish does not take effect now", function* () {
  const { id, url } = yield* createPost("Embargoed")
  const at = { at: "2030-01-01T00:00:00Z" }
  expect((yield* send("POST", `/documents/${id}/publish`, at)).json.field).toBe("at")
  expect((yield* post(`/documents/${id}/publish`, "at=2030-01-01")).status).toBe(415)
  expect((yield* visit(url)).status).toBe(404)

  expect((yield* post(`/documents/${id}/publish`, "")).status).toBe(202)
  expect((yield* send("POST", `/documents/${id}/unpublish`, at)).status).toBe(202)
  expect((yield* post(`/documents/${id}/unpublish`, "at=2030-01-01")).status).toBe(415)
  expect((yield* send("POST", `/documents/${id}/unpublish`, [])).status).toBe(400)
  expect((yield* visit(`${url}?utm_source=feed`)).status).toBe(200)

  const empty = yield* Effect.forEach(["", "{}", "null", "\n"], (body) => post(`/documents/${id}/unpublish`, body))
  expect(empty.map(({ status }) => status)).toEqual([202, 202, 202, 202])
})

siteTest("a publish or a schedule honours a version, wherever it is given", function* () {
  const { id, url, version: stale } = yield* createPost("Seen")
  const { version } = yield* admin("PATCH", `/documents/${id}`, { fields: { body: "Not seen" } })
  for (const [path, body] of [
    ["publish", { version: stale }],
    [`publish?version=${version}`, { version: stale }],
    [`publish?version=${stale}`, { version }],
    ["schedule", { at: "2020-01-01T00:00:00Z", version: stale }],
  ] as const) {
    expect((yield* send("POST", `/documents/${id}/${path}`, body)).status).toBe(409)
  }
  expect((yield* visit(url)).status).toBe(404)
  yield* admin("POST", `/documents/${id}/publish`, { version })
  expect((yield* visit(url)).text).toContain("Not seen")
})

siteTest("keys that the site's own model defines are checked as well", function* () {
  const { id } = yield* createPost("Plain")
  const fields = [{ name: "parts", type: "blocks" }]
  yield* admin("POST", "/collections", { id: "notes", fields })
  const block = { type: "markdown", data: { text: "a" } }
  for (const [method, path, body] of [
    ["PATCH", `/documents/${id}`, { fields: { [unknown]: 1 } }],
    ["PATCH", `/documents/${id}`, { fields: { [unknown]: null } }],
    ["PATCH", "/collections/posts", { remove: [unknown] }],
    ["POST", "/preview", { id, fields: { [unknown]: 1 } }],
    ["POST", "/documents", { collection: "notes", fields: { parts: [{ ...block, [unknown]: 1 }] } }],
  ]) {
    const { status, text } = yield* send(method, path, body)
    expect([status, text]).toEqual([400, expect.stringContaining(unknown)])
  }
})

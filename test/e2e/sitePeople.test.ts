import { afterAll, expect, test } from "vitest"
import { startDev } from "../support/dev.ts"
import { password, tokenIn } from "../support/people.ts"

const dev = await startDev()
afterAll(dev.stop)

const post = (path, body, headers = {}) =>
  fetch(dev.siteUrl + path, {
    method: "POST",
    headers: { "content-type": "application/json", origin: dev.siteUrl, ...headers },
    body: JSON.stringify(body),
  })
const cookieOf = (reply) => ({ cookie: reply.headers.get("set-cookie").split(";")[0] })
const site = async (...words) => (await dev.pawl("site", ...words, "--json")).json()

test("the link that dev prints signs its admin in, once", async () => {
  const token = tokenIn({ url: dev.signInUrl })
  const reply = await post("/api/auth/link", { token })
  const me = await fetch(`${dev.siteUrl}/api/admin/me`, { headers: cookieOf(reply) })
  expect((await me.json()).person).toMatchObject({ role: "admin" })
  expect((await post("/api/auth/link", { token })).status).toBe(401)
  const setup = { token: "guess", email: "a@example.org", name: "A", password }
  expect((await post("/api/auth/setup", setup)).status).toBe(401)
})

test("a person is invited, signs in, writes, is promoted and is removed", async () => {
  const link = await site("people", "invite", "Ada@Example.org", "--name", "Ada")
  expect((await post("/api/auth/link", { token: tokenIn(link), password })).status).toBe(200)
  const cookie = cookieOf(await post("/api/auth/sign-in", { email: "ada@example.org", password }))
  const write = async (headers) => (await post("/api/admin/documents", { collection: "posts" }, headers)).status
  expect([await write(cookie), await write({ ...cookie, origin: "https://other.example" })]).toEqual([201, 403])
  expect((await post("/api/admin/collections", { id: "notes" }, cookie)).status).toBe(403)

  expect(await site("people", "role", "ada@example.org", "editor")).toMatchObject({ role: "editor" })
  expect((await dev.pawl("site", "people")).stdout).toMatch(/ada@example.org +Ada +editor/)
  expect((await site("people", "sign-ins", "ada@example.org")).signIns).toHaveLength(2)
  expect(await site("people", "passkeys")).toEqual({ required: false, without: ["admin@localhost", "ada@example.org"] })
  expect((await dev.pawl("site", "people", "passkeys", "required")).stderr).toContain("No admin has a passkey")
  expect((await site("people", "admit", "ada@example.org")).admitted).toEqual([link.person.id])
  expect((await site("people", "sign-ins", "admin@localhost", "--end")).signIns).toEqual([])
  await site("people", "remove", "ada@example.org", "--yes")
  expect(await write(cookie)).toBe(401)
})

test("the last admin stays, and can be recovered after too many wrong passwords", async () => {
  const refused = await dev.pawl("site", "people", "remove", "admin@localhost", "--yes")
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("last admin")])
  const guess = async () => (await post("/api/auth/sign-in", { email: "admin@localhost", password: "wrong" })).status
  const statuses = await Promise.all(Array.from({ length: 12 }, guess))
  expect(statuses.filter((status) => status === 429)).toHaveLength(2)
  const reply = await post("/api/auth/link", { token: tokenIn(await site("recover-admin")), password })
  expect((await reply.json()).person).toMatchObject({ email: "admin@localhost", hasPassword: true })
})

test("a token does what it was made for until it is revoked", async () => {
  const { id, token } = await site(
    "tokens",
    "create",
    "Reader",
    "--may",
    "read",
    "--collection",
    "posts",
    "--days",
    "7",
  )
  const get = async (path) =>
    (await fetch(`${dev.siteUrl}/api/admin${path}`, { headers: { authorization: `Bearer ${token}` } })).status
  expect([await get("/documents"), await get("/collections/pages"), await get("/people")]).toEqual([200, 403, 403])
  expect((await dev.pawl("site", "tokens")).stdout).toMatch(/Reader +Admin token +read +posts/)
  await site("tokens", "revoke", id)
  expect(await get("/documents")).toBe(401)
})

test("no admin route in the OpenAPI document answers a stranger", async () => {
  const { paths } = await (await fetch(`${dev.siteUrl}/api/openapi.json`)).json()
  const routes = Object.keys(paths)
    .filter((path) => path.startsWith("/api/admin"))
    .flatMap((path) => Object.keys(paths[path]).map((method) => [method.toUpperCase(), path]))
  expect(routes.length).toBeGreaterThan(40)
  for (const [method, path] of routes) {
    const reply = await fetch(dev.siteUrl + path.replace(/\{\w+\}/g, "none"), { method })
    expect([reply.status, (await reply.json())._tag], `${method} ${path}`).toEqual([401, "Unauthorized"])
  }
})

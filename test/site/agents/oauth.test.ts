import { afterEach, expect, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { generations, oauthApp, transportTo } from "../../support/agent.ts"
import { query } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { admin, origin, send, siteTest, visit } from "../../support/site.ts"
import { agentOver, agentWith, siteFetch } from "./support.ts"

afterEach(() => void (vi.unstubAllGlobals(), vi.useRealTimers()))

const callback = "https://quill.example/back"
const contributor = { permissions: ["read", "write"] }

/** Has the app try to connect, and follows its person's browser to the consent screen. Gives that screen's request. */
const askedBy = Effect.fnUntraced(function* (app) {
  expect(yield* Effect.isFailure(agentOver({ authProvider: app }))).toBe(true)
  const location = (yield* visit(app.sentTo.pathname + app.sentTo.search)).headers.get("location")
  expect(location).toMatch(/^\/admin\/#\/connect\?/)
  return new URLSearchParams(location.split("?")[1]).get("request")
})

const decide = ({ ask }, request, allow) => ask("POST", "/api/admin/consent", { request, allow })

const comeBack = Effect.fnUntraced(function* (app, { json }) {
  const transport = transportTo(origin, { fetch: yield* siteFetch, authProvider: app })
  yield* Effect.tryPromise(() => transport.finishAuth(new URL(json.redirectTo).searchParams))
})

const connected = Effect.fnUntraced(function* (person, app = oauthApp(callback)) {
  yield* comeBack(app, yield* decide(person, yield* askedBy(app), contributor))
  return app
})

for (const generation of Object.keys(generations)) {
  siteTest(`a client of ${generation} registers, gets consent, and acts as a token of that person`, function* () {
    const [ada, app] = [yield* join("Ada", "admin"), oauthApp(callback)]
    const request = yield* askedBy(app)
    const shown = (yield* ada.ask("GET", `/api/admin/consent?request=${encodeURIComponent(request)}`)).json
    expect(shown).toEqual({ name: "Quill", domain: null, destination: "quill.example", isLocal: false })
    yield* comeBack(app, yield* decide(ada, request, contributor))

    const { call } = yield* agentOver({ authProvider: app }, generation)
    const { id } = yield* call("create_document", { collection: "posts", fields: { title: "Rye" } })
    const [token] = (yield* admin("GET", "/tokens")).tokens
    expect(token).toMatchObject({ name: "Quill", owner: ada.id, ...contributor })
    expect((yield* admin("GET", `/documents/${id}/versions`)).versions[0]).toMatchObject({
      actor: ada.id,
      token: token.id,
    })
  })
}

siteTest("an access token works only at /mcp, is renewed, and is stored nowhere", function* () {
  const app = yield* connected(yield* join("Ada", "admin"))
  const { access_token: first, refresh_token: refresh } = app.kept.tokens
  expect((yield* send("GET", "/me", undefined, first)).status).toBe(401)
  const stored = JSON.stringify(yield* query("SELECT * FROM oauth_records"))
  for (const secret of [first, refresh, "pawl_"]) expect(stored).not.toContain(secret)

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * 3_600_000 })
  expect(yield* Effect.isFailure(agentWith(first))).toBe(true)
  expect(yield* (yield* agentOver({ authProvider: app })).call("describe_site")).toMatchObject(contributor)
  expect(app.kept.tokens.access_token).not.toBe(first)
})

siteTest("revoking the token, or removing its person, ends access and renewal at once", function* () {
  const [ada, bea] = [yield* join("Ada", "author"), yield* join("Bea", "author")]
  const apps = [yield* connected(ada), yield* connected(bea)]
  yield* admin("DELETE", `/tokens/${(yield* ada.ask("GET", "/api/admin/tokens")).json.tokens[0].id}`)
  yield* admin("DELETE", `/people/${bea.id}`)
  for (const app of apps) {
    yield* askedBy(app)
    expect(app.kept.tokens).toBeUndefined()
  }
})

siteTest("a refusal, rights beyond the person's, and a changed address give no token", function* () {
  const [ada, app] = [yield* join("Ada", "contributor"), oauthApp(callback)]
  const request = yield* askedBy(app)
  const { searchParams } = new URL((yield* decide(ada, request, null)).json.redirectTo)
  expect(Object.fromEntries(searchParams)).toMatchObject({ error: "access_denied", state: "some state", iss: origin })
  expect((yield* decide(ada, request, { permissions: ["publish"] })).status).toBe(403)
  for (const changed of [
    request.replace("quill.example", "other.example"),
    request.replace(/code_challenge=[^&]+/, ""),
    "",
  ]) {
    expect((yield* decide(ada, changed, contributor)).status).toBe(400)
  }
  expect((yield* admin("GET", "/tokens")).tokens).toEqual([])
})

siteTest("a desktop app's own scheme is shown as such, whatever host it names", function* () {
  const request = yield* askedBy(oauthApp("quill://trusted.example/back"))
  const { json } = yield* (yield* join("Ada", "author")).ask(
    "GET",
    `/api/admin/consent?request=${encodeURIComponent(request)}`,
  )
  expect(json).toMatchObject({ destination: "quill://", isLocal: true })
})

siteTest("a code needs its verifier, and works once", function* () {
  const [ada, app] = [yield* join("Ada", "author"), oauthApp(callback)]
  const reply = yield* decide(ada, yield* askedBy(app), contributor)
  const exchange = (verifier) => Effect.isSuccess(comeBack({ ...app, codeVerifier: () => verifier }, reply))
  const right = app.kept.codeVerifier
  expect([yield* exchange("x".repeat(43)), yield* exchange(right), yield* exchange(right)]).toEqual([
    false,
    true,
    false,
  ])
})

siteTest("a client may be known by its metadata document, without registering", function* () {
  const address = "https://quill.example/client.json"
  const app = oauthApp(callback, { clientMetadataUrl: address })
  vi.stubGlobal("Cloudflare", { compatibilityFlags: { global_fetch_strictly_public: true } })
  vi.stubGlobal("fetch", async () => Response.json({ ...app.clientMetadata, client_id: address }))
  const ada = yield* join("Ada", "author")
  const request = yield* askedBy(app)
  expect((yield* ada.ask("GET", `/api/admin/consent?request=${encodeURIComponent(request)}`)).json.domain).toBe(
    "quill.example",
  )
  yield* connected(ada, app)
  expect(app.kept.clientInformation.client_id).toBe(address)
  expect(yield* (yield* agentOver({ authProvider: app })).call("describe_site")).toMatchObject(contributor)
})

siteTest("a stranger's registrations are bounded in size and in number", function* () {
  const register = (name) =>
    visit("/api/oauth/register", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ client_name: name, redirect_uris: [callback] }),
    }).pipe(Effect.map(({ status }) => status))
  expect(yield* register("x".repeat(20_000))).toBe(413)
  for (let count = 1; count < 50; count++) expect(yield* register("Quill")).toBe(201)
  expect(yield* register("Quill")).toBe(429)
})

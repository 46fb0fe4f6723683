/** People and API tokens, with as many of one as of the other. */
import { connect, transportTo } from "../../test/support/agent.ts"
import type { Dev } from "../../test/support/dev.ts"
import { inParallel, send } from "../load.ts"
import { admin } from "../pawl/site.ts"
import { command, get, inBrowser, onSites, screen, sizes, upTo } from "../pawl/width.ts"
import type { Row } from "../Row.ts"

const member = { email: "member@example.org", password: "a long enough password" }

const invite = (dev: Dev, email: string) => admin(dev, "/people", { email, role: "author" })

const newToken = (dev: Dev, name: string) => admin(dev, "/tokens", { name, permissions: ["read"] })

const teams = sizes("people", [5, 5_000], async (dev, count) => {
  const token = (await invite(dev, member.email)).url.split("token=")[1]
  await send(`${dev.siteUrl}/api/auth/link`, { json: { token, password: member.password } })
  await inParallel(8, upTo(count), (n) =>
    invite(dev, `person-${n}@example.org`).then(() => newToken(dev, `Script ${n}`)),
  )
})

const signIn = async (url: string): Promise<string> => {
  const headers = { "content-type": "application/json" }
  const reply = await fetch(`${url}/api/auth/sign-in`, { method: "POST", headers, body: JSON.stringify(member) })
  const [text, cookie] = [await reply.text(), reply.headers.getSetCookie()[0]?.split(";")[0]]
  if (cookie === undefined) throw new Error(`The sign-in failed: ${text}`)
  return cookie
}

export const rows: ReadonlyArray<Row> = onSites("5,000 people", teams, {
  "sign in":
    ({ url }) =>
    () =>
      signIn(url),
  "a request by cookie": async ({ url }) => {
    const cookie = await signIn(url)
    return () => send(`${url}/api/admin/me`, { headers: { cookie } })
  },
  "a request by token": async ({ dev, url }) => {
    const authorization = `Bearer ${(await newToken(dev, "Benchmark")).token}`
    return () => send(`${url}/api/admin/me`, { headers: { authorization } })
  },
  "an MCP tool call": async ({ dev, url }) => {
    const headers = { authorization: `Bearer ${(await newToken(dev, "Agent")).token}` }
    const { call } = await connect(transportTo(url, { requestInit: { headers } }))
    return () => call("describe_site")
  },
  list: get("/people"),
  "their names": get("/names"),
  "their tokens": get("/tokens"),
  "pawl site people": command("people"),
  ...inBrowser({ "console people": screen("/people", "person-"), "console tokens": screen("/tokens", "never used") }),
  invite:
    ({ dev }) =>
    (turn) =>
      invite(dev, `new-${turn}@example.org`),
})

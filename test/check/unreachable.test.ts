/** What the check says when it gets no answer from Pawl, and how it says it. */
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { tableOf } from "../../src/programs/cli/check/checkWorker.ts"
import { second, startCron } from "../support/cron.ts"
import { checksOf, within } from "./support.ts"

const page = (status) => () =>
  new Response("<html>", { status, headers: { "content-type": "text/html; charset=utf-8" } })
const refusal =
  (status, _tag, message = "No.") =>
  () =>
    Response.json({ _tag, message }, { status })
const lost = (message) => () => Promise.reject(new TypeError("fetch failed", { cause: new Error(message) }))

/** The one failure that there is. The cron Worker only lends its clock. */
const failureOf = async (worker, answer, token = "a-token-of-some-length") => {
  const cron = await startCron({})
  const fetch = async (request) => answer(request)
  const checks = cron.run(Effect.map(checksOf(worker, { url: "https://pawl.test", token, fetch }), Object.values))
  const [only, ...others] = await within(0.5, checks, () => cron.wait(second))
  expect([only.status, others]).toEqual(["failed", []])
  return only
}

describe.each(["cron", "site"])("in place of the %s Worker", (worker) => {
  const prefix = `PAWL_${worker.toUpperCase()}`
  const redirect = ({ redirect }) =>
    redirect === "manual" ? Response.redirect("https://www.pawl.test", 301) : refusal(401, "Unauthorized")()

  test.each([
    ["a sign-in page", page(200), "answered with a web page", "sign-in"],
    ["a challenge", page(403), "status 403", "sign-in"],
    ["a redirect, behind which the token is missing", redirect, "status 301", "redirect"],
    ["a page that is not found", page(404), "status 404", "with no path"],
    [
      "the other Worker, or an older one",
      refusal(404, "NotFound", "No such route."),
      "could not be checked",
      "pawl deploy",
    ],
    ["other JSON", () => Response.json({}), "could not be checked", "with no path"],
    ["a proxy's error", page(502), "status 502", "the Worker's log"],
    ["a refused connection", lost("connect ECONNREFUSED"), "ECONNREFUSED", `${prefix}_URL and your connection`],
    ["silence", () => new Promise(() => {}), "No answer came in time.", `${prefix}_URL and your connection`],
    ["a refusal of the token", refusal(401, "Unauthorized"), "No.", ".secrets.json"],
    ["a refusal of its role", refusal(403, "Forbidden"), "No.", `pawl ${worker} tokens create`],
  ])("%s gets its own advice, within half a minute", async (_, answer, detail, advice) => {
    expect(await failureOf(worker, answer)).toMatchObject({
      detail: expect.stringContaining(detail),
      advice: expect.stringContaining(advice),
    })
  })
})

test.each([
  ["connect ETIMEDOUT 203.0.113.7:443", "connect ETIMEDOUT [address]:443"],
  ["connect ENETUNREACH 2001:db8::7:443", "connect ENETUNREACH [address]"],
  ["connect ENETUNREACH 2001:db8:1:2:3:4:5:7:443", "connect ENETUNREACH [address]"],
  ["getaddrinfo ENOTFOUND intranet", "getaddrinfo ENOTFOUND [address]"],
  [
    "not in the altnames: DNS:shop.example.org, DNS:*.example.org.",
    "not in the altnames: DNS:[address], DNS:*.[address].",
  ],
  ["ada@example.org is no operator", "[address] is no operator"],
  ["0.2.0 at 12:03:40: api.error.instance.not_found", "0.2.0 at 12:03:40: api.error.instance.not_found"],
])("the error %s is reported with no address", async (error, shown) => {
  expect((await failureOf("site", lost(error))).detail).toBe(
    `It could not be checked. No answer from [address]: ${shown}`,
  )
})

test("a token of one letter does not mask that letter", async () => {
  expect((await failureOf("site", refusal(401, "Unauthorized", "It has expired."), "x")).detail).toContain("expired")
})

test("a cause that fails several checks is spelt out once", () => {
  const output = { paint: (_, text) => text, table: (_, rows) => rows.map((row) => row.join("|")) }
  const checks = ["alarm", "sender"].map((name) => ({ name, status: "failed", detail: "No.", advice: "Ask." }))
  expect(tableOf(output, checks)).toEqual(["failed|alarm|No.", "||Ask.", "failed|sender|The same as for alarm."])
})

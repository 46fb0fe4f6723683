import { afterEach, describe, expect, it, vi } from "vitest"
import { fence } from "../../fence/src/fence.ts"
import { readReceipt, receiptHeader } from "../../fence/src/protocol.ts"
import { probeBearer } from "../../fence/src/secrets.ts"

const gateToken = "g".repeat(32)
const configured = {
  CRON_SECRET: "cron-secret",
  WEB_CRON_GATE_ORIGIN: "https://gate.test",
  CRON_CONTROL_WEB_GATE_TOKEN: gateToken,
}
const fromPawl = { "x-pawl-call": "call-1", "x-pawl-job": "digest", "x-cron-slot": "60000" }
const admit = () => Response.json({ ok: true, job: "digest", slot: 60_000, fencingToken: 7 })

const call = async ({
  handler = () => Response.json({ ok: true }),
  gate = admit,
  env = {},
  headers = {},
  rest = [],
  ...options
} = {}) => {
  const [commands, runs] = [[], []]
  const route = fence((request, run) => (runs.push(run), handler(run)), {
    ...options,
    env: { ...configured, ...env },
    fetch: async (url, init) => {
      const command = { url, ...JSON.parse(init.body) }
      commands.push(command)
      return gate(command, init)
    },
  })
  const request = new Request("https://app.test/api/digest?team=a", {
    headers: { authorization: "Bearer cron-secret", ...headers },
  })
  const response = await route(request, ...rest)
  const receipt = readReceipt(response.headers.get(receiptHeader))
  return { response, receipt, runs, commands, kinds: commands.map(({ kind }) => kind) }
}

vi.spyOn(console, "error").mockImplementation(() => {})
afterEach(() => (vi.useRealTimers(), vi.unstubAllGlobals()))

describe("the fence", () => {
  it("acquires, runs and completes under one operation id, and echoes the call", async () => {
    const { response, receipt, runs, commands } = await call({ headers: fromPawl })
    const id = runs[0].operationId
    expect(commands).toEqual([
      { url: "https://gate.test/web-crons/digest", kind: "acquire", owner: "cloudflare", id, slot: 60_000 },
      { url: "https://gate.test/web-crons/digest", kind: "complete", id, fencingToken: 7 },
    ])
    expect(runs).toMatchObject([{ job: "digest", slot: 60_000, fencingToken: 7, owner: "cloudflare" }])
    expect(receipt).toMatchObject({ call: "call-1", result: "ok" })
    expect(response.headers.get("cache-control")).toBe("no-store")
    expect(await response.json()).toEqual({ ok: true })
  })

  it("tells the gate the route, schedule and scheduled time of Vercel's call", async () => {
    const headers = { "x-vercel-cron-schedule": "0 3 * * *", "ce-vssscheduledat": "1970-01-01T03:00:00Z" }
    const { commands } = await call({ headers })
    expect(commands[0]).toMatchObject({ url: "https://gate.test/web-crons/-", owner: "vercel", slot: 10_800_000 })
    expect(commands[0]).toMatchObject({ path: "/api/digest?team=a", schedule: "0 3 * * *" })
  })

  it.each([
    ["a duplicate", () => Response.json({ ok: false, reason: "duplicate" }, { status: 409 }), 409, "duplicate"],
    ["a wrong gate token", () => new Response(null, { status: 401 }), 503, "wrong-gate-token"],
    ["an unreachable gate", () => Promise.reject(new TypeError("fetch failed")), 503, "gate-unreachable"],
    ["a 200 that is not the gate's", () => new Response("<html>"), 503, "gate-unreachable"],
  ])("says so after %s, with one gate call and no run", async (_, gate, status, reason) => {
    const { response, runs, kinds } = await call({ gate })
    expect([response.status, (await response.json()).reason, runs, kinds]).toEqual([status, reason, [], ["acquire"]])
  })

  it("gives up on a silent gate after 10 seconds", async () => {
    vi.useFakeTimers()
    const gate = (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject))
    const pending = call({ gate })
    await vi.advanceTimersByTimeAsync(10_000)
    expect((await pending).receipt).toMatchObject({ result: "gate-unreachable", detail: "The gate took over 10 s" })
  })

  it("repeats the same acquire when given retries", async () => {
    const replies = [new Response(null, { status: 503 })]
    const { commands, receipt } = await call({ gateRetries: 1, gate: () => replies.pop() ?? admit() })
    expect(commands[1]).toEqual(commands[0])
    expect(receipt.result).toBe("ok")
  })

  it.each([
    ["a throw", () => Promise.reject(new Error("postgres://app:hunter2@db down, cron-secret"))],
    ["a 500", () => new Response("no", { status: 500 })],
    ["a redirect", () => Response.redirect("https://app.test/login")],
    ['"ok": false', () => new Response('{ "ok": false }')],
    ["a stream that breaks", () => new Response(new ReadableStream({ pull: (stream) => stream.error("cut") }))],
  ])("reports %s as a failure", async (_, handler) => {
    const { kinds, receipt, commands } = await call({ handler })
    expect([kinds, receipt.result]).toEqual([["acquire", "fail"], "failed"])
    expect(commands[1].cause).not.toMatch(/hunter2|cron-secret/)
  })

  it("does not claim success when the completion is lost", async () => {
    const gate = ({ kind }) => (kind === "acquire" ? admit() : Promise.reject(new Error("lost")))
    const { response, receipt } = await call({ gate })
    expect([response.status, receipt.result]).toEqual([500, "unacknowledged"])
  })
})

it("fails a reply that the route's failsWhen picks", async () => {
  const failsWhen = (json) => json?.errors.length > 0
  const resultOf = async (body) => (await call({ failsWhen, handler: () => new Response(body) })).receipt.result
  expect(await Promise.all(['{"errors":[1]}', '{"errors":[]}', "done", null].map(resultOf))).toEqual([
    "failed",
    "ok",
    "ok",
    "ok",
  ])
})

describe("run.waitUntil", () => {
  const accepted = (work) => (run) => (run.waitUntil(work), new Response("Accepted", { status: 202 }))

  it.each(["an argument", "@vercel/request-context", "@next/request-context"])(
    "gives %s the whole run to keep alive, to the gate's last call",
    async (where) => {
      const [work, kept] = [Promise.withResolvers(), []]
      const context = { waitUntil: (promise) => kept.push(promise) }
      if (where.startsWith("@")) vi.stubGlobal(Symbol.for(where), { get: () => context })
      const rest = where.startsWith("@") ? [] : [{}, context]
      const { response, receipt, kinds, commands } = await call({ handler: accepted(work.promise), rest })
      expect([await response.text(), receipt.result, kinds, kept.length]).toEqual([
        "Accepted",
        "running",
        ["acquire"],
        1,
      ])
      work.resolve()
      await expect(kept[0]).resolves.toBeInstanceOf(Response)
      expect(commands[1].kind).toBe("complete")
    },
  )

  it("waits for all of the work before it reports a failure, and takes none afterwards", async () => {
    let isDone = false
    const slow = () => new Promise((resolve) => setTimeout(resolve, 20)).then(() => (isDone = true))
    const handler = (run) => {
      run.waitUntil(Promise.resolve().then(() => run.waitUntil(slow)))
      throw new Error("early")
    }
    const { kinds, runs } = await call({ handler })
    expect([kinds, isDone]).toEqual([["acquire", "fail"], true])
    expect(() => runs[0].waitUntil(slow)).toThrow("after the run had ended")
  })

  it("keeps the function alive without a gate too", async () => {
    const waitUntil = vi.fn()
    await call({ handler: accepted(() => {}), rest: [{ waitUntil }], env: { WEB_CRON_GATE_ORIGIN: undefined } })
    expect(waitUntil).toHaveBeenCalledOnce()
  })
})

it.each([
  [{ VERCEL_ENV: "preview", VERCEL_TARGET_ENV: "staging" }, "https://staging.test"],
  [{ VERCEL_ENV: "preview", VERCEL_TARGET_ENV: "preview" }, undefined],
  [{ VERCEL_ENV: "preview", WEB_CRON_GATE_ORIGIN_PREVIEW: "https://preview.test" }, "https://preview.test"],
  [{ VERCEL_ENV: "production", VERCEL_TARGET_ENV: "production" }, "https://gate.test"],
])("in %j, the gate is %s", async (env, origin) => {
  const { commands } = await call({
    env: { WEB_CRON_GATE_ORIGIN_STAGING: "https://staging.test", ...env },
    headers: fromPawl,
  })
  expect(commands[0] && new URL(commands[0].url).origin).toBe(origin)
})

describe("the bearer", () => {
  it.each([
    [{}, "Bearer cron-secreT", "wrong-secret"],
    [{}, "Bearer cron-secretcron-secret", "wrong-secret"],
    [{}, "", "wrong-secret"],
    [{ CRON_SECRET: "cron-secret\n" }, "Bearer cron-secret", "ok"],
    [{ CRON_SECRET: "new", CRON_SECRET_PREVIOUS: "old" }, "Bearer old", "ok"],
    [{ CRON_SECRET: undefined, VERCEL_CRON_SECRET: "other" }, "Bearer other", "ok"],
    [{ VERCEL_CRON_SECRET: "other" }, "Bearer other", "wrong-secret"],
    [{ CRON_SECRET: "", VERCEL_CRON_SECRET: "other" }, "Bearer other", "no-secret"],
  ])("with %j and %j is %s", async (env, authorization, result) => {
    const { receipt, kinds } = await call({ env, headers: { authorization }, secretFallback: "VERCEL_CRON_SECRET" })
    expect([receipt.result, kinds.length]).toEqual([result, result === "ok" ? 2 : 0])
  })

  it("has no fallback unless the route asks for one", async () => {
    const env = { CRON_SECRET: undefined, VERCEL_CRON_SECRET: "cron-secret" }
    expect((await call({ env })).receipt.result).toBe("no-secret")
  })

  it("of a probe reaches the gate and never the handler", async () => {
    const authorization = `Bearer ${await probeBearer("cron-secret", "call-1")}`
    const { receipt, runs, kinds } = await call({ headers: { ...fromPawl, authorization } })
    expect([receipt.result, receipt.detail, runs, kinds]).toEqual(["ready", "digest", [], ["probe"]])

    const bare = { authorization: `Bearer ${await probeBearer("cron-secret", "")}` }
    expect((await call({ headers: bare, env: { WEB_CRON_GATE_ORIGIN: undefined } })).runs).toEqual([])
  })
})

describe("without a usable gate", () => {
  it.each([
    [{ WEB_CRON_GATE_ORIGIN: undefined }, 1, "gate-not-configured"],
    [{ VERCEL_ENV: "preview" }, 1, "preview"],
    [{ VERCEL_ENV: "development" }, 1, "preview"],
    [{ WEB_CRON_GATE_ORIGIN: "http://gate.test" }, 0, "gate-not-configured"],
    [{ CRON_CONTROL_WEB_GATE_TOKEN: "short" }, 0, "gate-not-configured"],
  ])("%j runs Vercel's call %i times and refuses Pawl's", async (env, times, result) => {
    const [vercel, pawl] = [await call({ env }), await call({ env, headers: fromPawl })]
    expect([vercel.runs.length, vercel.kinds]).toEqual([times, []])
    expect([pawl.runs, pawl.kinds, pawl.receipt.result]).toEqual([[], [], result])
  })
})

describe("the work budget", () => {
  const reading = (pages) => {
    const reader = { read: 0, budget: { pages: 20 } }
    reader.handler = (run) => {
      try {
        for (; reader.read < pages; reader.read++) run.spend("pages")
      } catch {}
      return new Response()
    }
    return reader
  }

  it("allows work up to the bound", async () => {
    expect((await call({ ...reading(20), headers: fromPawl })).receipt.result).toBe("ok")
  })

  it("stops before the bound is passed, and fails the run even when the error is swallowed", async () => {
    const reader = reading(21)
    const { response, commands } = await call({ ...reader, headers: fromPawl })
    expect([reader.read, response.status]).toEqual([20, 500])
    expect(commands[1]).toMatchObject({ kind: "fail", keep: true, cause: expect.stringContaining("20 pages") })
  })

  it("leaves Vercel's calls unbounded", async () => {
    expect((await call(reading(21))).receipt.result).toBe("ok")
  })
})

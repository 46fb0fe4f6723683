/** What is particular to Node's response, in real Express. The conformance suite has the rest. */
import { Readable } from "node:stream"
import { pipeline } from "node:stream/promises"
import express from "express"
import { expect, it, onTestFinished, vi } from "vitest"
import { fenceNode } from "../../fence/src/node.ts"
import { readReceipt, receiptHeader } from "../../fence/src/protocol.ts"
import { listen } from "../support/listen.ts"

const env = {
  CRON_SECRET: "secret",
  WEB_CRON_GATE_ORIGIN: "https://gate.test",
  CRON_CONTROL_WEB_GATE_TOKEN: "g".repeat(32),
}

const call = async (handler) => {
  const quiet = vi.spyOn(console, "error").mockImplementation(() => {})
  const commands = []
  const toGate = async (_, { body }) => (commands.push(JSON.parse(body)), Response.json({ ok: true }))
  const app = await listen(express().get("/job", fenceNode(handler, { env, fetch: toGate })))
  onTestFinished(() => (app.stop(), quiet.mockRestore()))
  const headers = { authorization: "Bearer secret", "user-agent": "vercel-cron/1.0" }
  const reply = await fetch(`${app.origin}/job`, { headers })
  const { result } = readReceipt(reply.headers.get(receiptHeader))
  return { reply, status: reply.status, text: await reply.text(), result, ending: () => commands[1] }
}

it.each([
  ["res.json", (_, res) => res.json({ a: 1 }), 200, '{"a":1}'],
  ["sendStatus", (_, res) => res.sendStatus(204), 204, ""],
  ["a callback", (_, res) => void setTimeout(() => res.send("late"), 20), 200, "late"],
  ["writeHead and write", (_, res) => (res.writeHead(201, { a: "b" }).write("6869", "hex"), res.end("!")), 201, "hi!"],
  ["a pipe", (_, res) => void Readable.from(["a", "b"]).pipe(res), 200, "ab"],
  ["an awaited pipeline", (_, res) => pipeline(Readable.from(["a", "b"]), res), 200, "ab"],
  ["an awaited end", (_, res) => new Promise((resolve) => res.end("a", resolve)), 200, "a"],
])("completes a run that answers by %s", async (_, handler, status, text) => {
  const called = await call(handler)
  expect(called).toMatchObject({ status, text })
  await expect.poll(called.ending).toMatchObject({ kind: "complete" })
})

it("keeps the handler's headers", async () => {
  const { reply, result } = await call((_, res) => res.cookie("a", "1").cookie("b", "2").type("csv").send("x"))
  expect([reply.headers.getSetCookie().length, reply.headers.get("content-type"), result]).toEqual([
    2,
    "text/csv; charset=utf-8",
    "ok",
  ])
})

it.each([
  ["throws", () => JSON.parse("{")],
  ["passes an error to next", (_req, _res, _run, next) => next(new Error("no"))],
  ["throws just after its reply", (_, res) => (res.json({ a: "x".repeat(500) }), JSON.parse("{"))],
  ["answers 202 and awaits nothing", async (_, res) => void res.status(202).json({})],
])("fails a run that %s", async (_, handler) => {
  const { status, result, ending } = await call(handler)
  expect([status, result, ending().kind]).toEqual([500, "failed", "fail"])
})

it("counts what the handler awaits after its reply as part of the run", async () => {
  const work = Promise.withResolvers()
  const { status, result, ending } = await call((_, res) => (res.status(202).json({}), work.promise))
  expect([status, result, ending()]).toEqual([202, "running", undefined])
  work.reject(new Error("late"))
  await expect.poll(ending).toMatchObject({ kind: "fail", cause: "The work after the reply threw Error: late" })
})

it("answers 500 to a throw without a gate, and leaves no rejection to the framework", async () => {
  const quiet = vi.spyOn(console, "error").mockImplementation(() => {})
  const route = fenceNode(() => JSON.parse("{"), { env: { CRON_SECRET: "secret" } })
  let handled
  const app = await listen((req, res) => (handled = route(req, res)))
  onTestFinished(() => (app.stop(), quiet.mockRestore()))
  expect((await fetch(app.origin, { headers: { authorization: "Bearer secret" } })).status).toBe(500)
  await expect(handled).resolves.toBeUndefined()
})

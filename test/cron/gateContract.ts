/** What the gate does wherever it runs. Each test has a job of its own, hourly, whose slots are in the past. */
import { expect, it } from "vitest"

export const gateJobs = ["crowd", "order", "kept", "operator", "repeat", "late-copy", "bad-input"]
  .map((id) => ({ id: `gate-${id}`, path: `/gate/${id}`, schedule: "0 * * * *", idempotent: false }))
  .concat({ id: "gate-idempotent", path: "/gate/idempotent", schedule: "0 * * * *", idempotent: true })

const slot = (hour: number) => Date.UTC(2026, 0, 1, hour)

export const gateContract = (connect) => {
  const open = async (job: string) => {
    const cron = await connect()
    const reasonOf = ({ http, ok, reason }) => {
      expect(http).toBe(ok ? 200 : 409)
      return reason ?? "ok"
    }
    return {
      cron,
      acquire: async (id, slot, owner = "vercel") =>
        reasonOf(await cron.gate(job, { kind: "acquire", owner, id, slot })),
      end: async (kind, id) => reasonOf(await cron.gate(job, { kind, id })),
      operate: async (kind, more = {}) => reasonOf(await cron.control(job, { kind, ...more })),
      state: async () => (await cron.control(job, { kind: "status" })).state,
    }
  }

  it("admits one of 50 concurrent acquires", async () => {
    const { acquire } = await open("gate-crowd")
    const reasons = await Promise.all(Array.from({ length: 50 }, (_, index) => acquire(`op-${index}`, slot(1))))
    expect(reasons.filter((reason) => reason !== "unresolved-run")).toEqual(["ok"])
  })

  it("gives its reasons in order", async () => {
    const { acquire, end, operate, state } = await open("gate-order")
    expect(await state()).toEqual({ owner: "vercel", stopped: false, lastSlot: null, active: null })
    await acquire("a", slot(2))
    await operate("stop")
    expect(await acquire("b", 1, "cloudflare")).toBe("stopped")
    expect(await end("complete", "a")).toBe("ok")
    await operate("resume")
    await acquire("c", slot(3))
    expect([await acquire("d", 1, "cloudflare"), await acquire("d", 1)]).toEqual(["owner", "unresolved-run"])
    await end("complete", "c")
    const slots = [slot(1) + 1, slot(4) + 0.5, -3_600_000, Date.UTC(2100, 0), 1e300, slot(3), slot(1), slot(4)]
    const reasons = []
    for (const each of slots) reasons.push(await acquire("e", each))
    expect(reasons).toEqual([...Array(5).fill("invalid-slot"), "duplicate", "duplicate", "ok"])
  })

  it("keeps a failed operation, and lets nothing past it", async () => {
    const { acquire, end, operate, state } = await open("gate-kept")
    await acquire("a", slot(1))
    expect([await end("fail", "other"), await end("fail", "a")]).toEqual(["operation-mismatch", "ok"])
    expect([await acquire("a", slot(1)), await acquire("b", slot(2))]).toEqual(["unresolved-run", "unresolved-run"])
    expect(await end("complete", "a")).toBe("operation-mismatch")
    expect(await operate("resolve", { id: "a" })).toBe("not-stopped")
    await operate("stop")
    expect(await operate("resume")).toBe("unresolved-run")
    expect(await operate("owner", { owner: "cloudflare" })).toBe("unresolved-run")
    expect(await operate("resolve", { id: "b" })).toBe("operation-mismatch")
    expect(await state()).toMatchObject({ owner: "vercel", stopped: true, lastSlot: slot(1), active: { id: "a" } })
    expect([await operate("resolve", { id: "a" }), await operate("resume")]).toEqual(["ok", "ok"])
    await acquire("b", slot(2))
    await operate("stop")
    expect(await operate("resolve", { id: "b" })).toBe("draining")
  })

  it("keeps a completed slot across changes of owner", async () => {
    const { acquire, end, operate } = await open("gate-operator")
    await acquire("a", slot(1))
    await end("complete", "a")
    await operate("owner", { owner: "cloudflare" })
    expect([await acquire("b", slot(2)), await acquire("b", slot(1), "cloudflare")]).toEqual(["owner", "duplicate"])
    await operate("owner", { owner: "vercel" })
    expect(await acquire("c", slot(1))).toBe("duplicate")
  })

  it("answers a repeated command as it did the first time, while the operation lasts", async () => {
    const { acquire, end } = await open("gate-repeat")
    expect([await acquire("a", slot(1)), await acquire("a", slot(1))]).toEqual(["ok", "ok"])
    expect(await acquire("a", slot(2))).toBe("unresolved-run")
    expect([await end("complete", "a"), await end("complete", "a")]).toEqual(["ok", "ok"])
    expect([await acquire("a", slot(1)), await acquire("a", undefined)]).toEqual(["duplicate", "duplicate"])
  })

  it("lets no late copy of a command pass a slot off as done", async () => {
    const { cron, acquire, end, state } = await open("gate-late-copy")
    const tell = (command) => cron.gate("gate-late-copy", command)
    const { fencingToken } = await tell({ kind: "acquire", owner: "vercel", id: "a", slot: slot(1) })
    expect(await tell({ kind: "complete", id: "a", fencingToken })).toMatchObject({ ok: true })
    expect([await acquire("b", slot(2)), await end("complete", "b")]).toEqual(["ok", "ok"])

    expect(await acquire("a", slot(3))).toBe("ok")
    for (const kind of ["complete", "fail"]) {
      expect(await tell({ kind, id: "a", fencingToken })).toMatchObject({ reason: "operation-mismatch" })
    }
    expect((await state()).active).toMatchObject({ id: "a", slot: slot(3) })
  })

  it("admits an idempotent job's failed slot again, with a higher token", async () => {
    const { cron, end, acquire } = await open("gate-idempotent")
    const take = (id) => cron.gate("gate-idempotent", { kind: "acquire", owner: "vercel", id, slot: slot(1) })
    const first = await take("a")
    await end("fail", "a")
    expect((await take("b")).fencingToken).toBeGreaterThan(first.fencingToken)
    expect([await end("complete", "a"), await end("complete", "b")]).toEqual(["operation-mismatch", "ok"])
    expect(await acquire("c", slot(1))).toBe("duplicate")
  })

  it("names the place and cause of bad input, and changes nothing", async () => {
    const { cron, state } = await open("gate-bad-input")
    const acquire = { kind: "acquire", owner: "vercel", id: "a" }
    const replies = [
      await cron.gate("gate-bad-input", { ...acquire, owner: "aws" }),
      await cron.gate("gate-bad-input", { ...acquire, id: "" }),
      await cron.gate("gate-bad-input", { ...acquire, cause: "x".repeat(100_000) }),
      await cron.gate("absent", acquire),
      await cron.send("POST", "/web-crons/gate-bad-input", acquire),
      await cron.send("POST", "/control/web-crons/gate-bad-input", { kind: "stop" }, "guess"),
    ]
    expect(replies.map(({ http, message }) => `${http} ${message}`)).toEqual([
      expect.stringMatching(/^400 "owner" in the body/),
      expect.stringMatching(/^400 "id" in the body/),
      expect.stringMatching(/^413 .*limit/),
      expect.stringMatching(/^404 .*no job "absent"/),
      expect.stringMatching(/^401 .*CRON_CONTROL_WEB_GATE_TOKEN/),
      expect.stringMatching(/^401 .*CRON_CONTROL_OPERATOR_TOKEN/),
    ])
    expect(await state()).toMatchObject({ stopped: false, lastSlot: null, active: null })
  })
}

import { spawn } from "node:child_process"
import { once } from "node:events"
import { afterAll, expect, it, onTestFinished } from "vitest"
import { cleanEnvironment, pawl, pawlBin } from "../support/cli.ts"
import { cronClient } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { listenToFetch } from "../support/listen.ts"

// Hourly and half an hour old, so that all calls of a test fall in one slot.
const schedule = `${(new Date().getUTCMinutes() + 30) % 60} * * * *`
const jobs = ["shared", "failing", "absent", "killed", "interrupted", "noisy", "reporting", "patient"].map((id) => ({
  id,
  path: `/${id}`,
  schedule,
}))
const token = { CRON_CONTROL_WEB_GATE_TOKEN: "g".repeat(32) }
const dev = await startDev({ env: token, jobs: { jobs } })
afterAll(dev.stop)

const env = { ...token, WEB_CRON_GATE_ORIGIN: dev.cronUrl }
const cron = cronClient(dev.cronUrl, dev.cronToken, fetch)
const exec = (job, script, more = {}) =>
  pawl(["cron", "exec", job, "--", "sh", "-c", script], { env: { ...env, ...more } })

it("runs a command on one of two machines, and never calls it Vercel's", async () => {
  const both = await Promise.all(
    [1, 2].map(() => exec("shared", "echo $PAWL_JOB $PAWL_SLOT $PAWL_FENCING_TOKEN --json")),
  )
  const [{ slot, outcome }] = await cron.history("shared")
  expect(both.map(({ status, stdout }) => `${status} ${stdout}`).sort()).toEqual([
    `0 shared ${Date.parse(slot)} 1 --json\n`,
    "75 ",
  ])
  expect(outcome).toBe("ok")
  for (const words of [
    ["history", "shared"],
    ["shadow", "shared"],
    ["status", "--prefix", "shared"],
  ]) {
    const { stdout } = await dev.pawl("cron", ...words)
    expect([/\bcron\b/.test(stdout), /vercel/i.test(stdout)], stdout).toEqual([true, false])
  }
})

it.each([
  ["failing", ["sh", "-c", "exit 3"], 3, "exited with 3"],
  ["killed", ["sh", "-c", "kill -KILL $$"], 137, "SIGKILL"],
  ["absent", ["no-such-program", "--help"], 127, "could not be started"],
])("gives the status of a command that is %s, and records it", async (job, command, status, cause) => {
  expect((await pawl(["cron", "exec", job, "--", ...command], { env })).status).toBe(status)
  expect((await cron.history(job))[0]).toMatchObject({ outcome: "failed", cause: expect.stringContaining(cause) })
})

it("ends the command when it is ended itself, and says so to the gate", async () => {
  const command = [process.execPath, "-e", "console.log(process.pid), setInterval(() => {}, 1000)"]
  const child = spawn(process.execPath, [pawlBin, "cron", "exec", "interrupted", "--", ...command], {
    env: cleanEnvironment(env),
  })
  const [pid] = await once(child.stdout, "data")
  child.kill()
  await once(child, "close")
  expect(() => process.kill(parseInt(pid), 0)).toThrow("ESRCH")
  expect((await cron.history("interrupted"))[0]).toMatchObject({
    outcome: "failed",
    cause: "The command was interrupted",
  })
})

it.each([
  ["shared", { WEB_CRON_GATE_ORIGIN: "" }, "WEB_CRON_GATE_ORIGIN"],
  ["shared", { CRON_CONTROL_WEB_GATE_TOKEN: "x".repeat(32) }, "wrong-gate-token"],
  ["mistyped", {}, "no job"],
])("runs nothing for %s with %j", async (job, more, cause) => {
  expect(await exec(job, "echo ran", more)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  })
})

it("passes standard error on, and keeps its end if the command fails", async () => {
  const script = 'seq 5000 >&2; echo "Refused $DB_PASSWORD" >&2; echo "3 of 9" > $PAWL_REPORT; exit 1'
  const { stderr } = await exec("noisy", script, { DB_PASSWORD: "correct-horse" })
  expect(stderr).toMatch(/^1\n2\n[^]*5000\nRefused correct-horse/)
  expect((await cron.history("noisy"))[0]).toMatchObject({
    output: expect.stringMatching(/5000\nRefused \[secret\]$/),
    report: "3 of 9",
  })
  expect((await dev.pawl("cron", "history", "noisy")).stdout).toContain("  Refused [secret]")
})

it("keeps only the report of a command that succeeds, and waits for no process that it left behind", async () => {
  const script = 'echo Working >&2; echo "Sent 412" > $PAWL_REPORT; sleep 600 >/dev/null & echo $!'
  const { stdout } = await exec("reporting", script)
  process.kill(parseInt(stdout))
  const [{ outcome, output, report }] = await cron.history("reporting")
  expect([outcome, output, report]).toEqual(["ok", undefined, "Sent 412"])
})

it("goes on telling a gate that is away when the command ends", async () => {
  let endings = 0
  const front = await listenToFetch(async (request) => {
    const body = await request.text()
    if (body.includes('"complete"') && ++endings <= 5) return new Response(null, { status: 503 })
    const headers = { authorization: request.headers.get("authorization") }
    const reply = await fetch(dev.cronUrl + new URL(request.url).pathname, { method: "POST", headers, body })
    return Response.json(await reply.json(), { status: reply.status })
  })
  onTestFinished(front.stop)
  expect((await exec("patient", "true", { WEB_CRON_GATE_ORIGIN: front.origin })).status).toBe(0)
  expect((await cron.history("patient"))[0].outcome).toBe("ok")
})

import { afterAll, expect, it, vi } from "vitest"
import { startDev } from "../support/dev.ts"

const dev = await startDev()
afterAll(dev.stop)

const loopsOf = async () => (await dev.pawl("site", "health", "--json")).json().loops

it("a new site has its three loops, and the same three after SIGKILL", async () => {
  const loops = await vi.waitFor(async () => {
    const found = await loopsOf()
    expect(
      found.map(({ workflow, alive, nextWakeAt }) => `${workflow} ${alive} ${nextWakeAt?.slice(11, 16)}`).toSorted(),
    ).toEqual(["ExportBackup true 03:00", "PrunePolicies true 04:00", "SweepMedia true 02:00"])
    return found
  }, 60_000)
  await dev.restart()
  expect((await loopsOf()).map(({ instanceId }) => instanceId).toSorted()).toEqual(
    loops.map(({ instanceId }) => instanceId).toSorted(),
  )
  expect((await fetch(`${dev.siteUrl}/api/health`)).status).toBe(200)
})

it("pawl site runs waits for a run, lists it, and says why it cannot be retried", async () => {
  const { id } = await (
    await dev.site("/api/admin/documents", { collection: "posts", fields: { title: "Hello" } })
  ).json()
  const { runId } = await (await dev.site(`/api/admin/documents/${id}/publish`, undefined, "POST")).json()

  expect((await dev.pawl("site", "runs", runId, "--wait")).stdout).toContain("PublishDocument: complete")
  expect((await dev.pawl("site", "runs", "--workflow", "PublishDocument", "--json")).json().runs).toMatchObject([
    { id: runId },
  ])
  expect(await dev.pawl("site", "runs", runId, "--retry")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Only a failed run can be retried"),
  })
})

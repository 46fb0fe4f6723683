/** SIGKILL for both Workers while they are at work, once for each seed. A seed picks the moment, but cannot replay it. */
import { setTimeout } from "node:timers/promises"
import { expect, onTestFinished, test, vi } from "vitest"
import { chanceOf } from "../faults/site/chance.ts"
import { adminJson } from "../support/bulkRuns.ts"
import { cronClient } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { startFencedApp } from "../support/fencedApp.ts"
import { makeTally, seeds } from "../support/seeds.ts"

const kills = seeds(3)
const jobsPerKill = 8
const jobs = Array.from({ length: jobsPerKill * kills.length }, (_, index) => ({
  id: `job-${index}`,
  path: `/job-${index}`,
  schedule: "* * * * *",
}))

/** Notes each thing only once it has been acknowledged. */
const editing = (dev, acknowledged) => async () => {
  const word = `w${acknowledged.words++}w`
  const { id, url } = await adminJson(dev, "/documents", { collection: "posts", fields: { title: word } })
  const post = { id, url, title: word }
  acknowledged.posts.push(post)
  await adminJson(dev, `/documents/${id}`, { fields: { body: `Body of ${word}.` } }, "PATCH")
  post.body = `Body of ${word}.`
  acknowledged.runs.push((await adminJson(dev, `/documents/${id}/publish`, {})).runId)
  post.isPublished = true
}

const operating = (dev, acknowledged, chance) => async () => {
  const { fields } = await adminJson(dev, "/collections/posts")
  const to = fields.find(({ name }) => name === "summary").type === "text" ? "longText" : "text"
  const [path, body] = chance.pick([
    ["/backups", {}],
    ["/search/rebuild", {}],
    ["/prune", {}],
    ["/collections/posts/fields/summary/migrate", { to }],
  ])
  const { runId } = await adminJson(dev, path, body)
  acknowledged.runs.push(runId)
  while (["queued", "running"].includes((await adminJson(dev, `/runs/${runId}`)).status)) await setTimeout(100)
}

/** Repeats each piece of work until `stop`, after which its requests may fail. */
const underLoad = (works) => {
  let isStopping = false
  const loops = Promise.all(
    works.map(async (work) => {
      while (!isStopping) await work().catch((error) => isStopping || Promise.reject(error))
    }),
  )
  return { loops, stop: () => void (isStopping = true) }
}

const expectNothingLost = async (dev, { posts, runs }) => {
  for (const id of runs) {
    const ended = async () => {
      const run = await adminJson(dev, `/runs/${id}`)
      return ["complete", "failed"].includes(run.status) ? run : undefined
    }
    const { workflow, error } = await vi.waitUntil(ended, { timeout: 300_000, interval: 200 })
    // A migration that was asked for behind another of the same field has nothing left to do.
    if (error !== null) expect(`${workflow}: ${error}`).toMatch(/^MigrateField: .*or migrated, meanwhile/)
  }
  for (const { id, url, title, body, isPublished } of posts) {
    expect((await adminJson(dev, `/documents/${id}`)).fields).toMatchObject({ title, ...(body && { body }) })
    if (!isPublished) continue
    expect(await (await fetch(dev.siteUrl + url)).text()).toContain(body)
    expect((await (await fetch(`${dev.siteUrl}/api/search?q=${title}`)).json()).hits).toMatchObject([{ url }])
  }
}

test(
  "no slot is admitted twice, no acknowledged write is lost, and every run finishes",
  { timeout: 180_000 * kills.length },
  async () => {
    // The fence logs each call to the gate that a kill cuts off.
    vi.spyOn(console, "error").mockImplementation(() => {})
    const app = await startFencedApp()
    const dev = await startDev({ jobs: { jobs }, env: app.env })
    onTestFinished(() => dev.stop().then(app.stop))
    const cron = cronClient(dev.cronUrl, dev.cronToken, fetch)
    for (const { id } of jobs.filter((_, index) => index % 2 === 0)) await cron.own(id)
    const acknowledged = { words: 0, posts: [], runs: [] }

    for (const [round, seed] of kills.entries()) {
      const chance = chanceOf(seed)
      app.gateOrigin = dev.cronUrl
      app.handle = () => setTimeout(chance.below(400), Response.json({ ok: true }))
      // Vercel repeats its calls from before the kill, and comes to some new jobs.
      const called = jobs.slice(Math.max(0, round - 1) * jobsPerKill, (round + 1) * jobsPerKill)
      const vercel = () => setTimeout(20).then(() => app.vercel(chance.pick(called)))
      const editor = editing(dev, acknowledged)
      const { loops, stop } = underLoad([
        editor,
        editor,
        operating(dev, acknowledged, chance),
        vercel,
        vercel,
        () => dev.tick().then(() => setTimeout(200)),
      ])

      const [runsBefore, admittedBefore] = [acknowledged.runs.length, app.runs.length]
      const isAtWork = () => acknowledged.runs.length > runsBefore + 2 && app.runs.length > admittedBefore
      await Promise.race([loops, vi.waitUntil(isAtWork, { timeout: 120_000, interval: 10 })])
      await setTimeout(chance.below(400))
      stop()
      await dev.kill()
      app.gateOrigin = ""
      await loops
      await dev.restart()
    }

    app.gateOrigin = dev.cronUrl
    await Promise.all([dev.tick(), ...jobs.map(app.vercel)])
    const admitted = app.runs.map(({ job, slot }) => `${job} ${slot}`)
    expect(admitted).toEqual([...new Set(admitted)])
    await expectNothingLost(dev, acknowledged)

    const tally = makeTally()
    tally.add("kills", kills.length)
    tally.add("slots admitted", admitted.length)
    tally.add("documents acknowledged", acknowledged.posts.length)
    tally.add("runs acknowledged and finished", acknowledged.runs.length)
    tally.report()
  },
)

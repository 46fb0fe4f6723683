/** The counts in docs/performance.md, with rows as D1 itself reports them. None may grow with the site. */
import { describe, expect, it, vi } from "vitest"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { tasks } from "../../src/programs/site/keeperTasks.ts"
import { indexOneChunk } from "../../src/programs/site/search/indexing.ts"
import { manyPosts } from "../support/manyPosts.ts"
import { costOf, request, run, runPublishes } from "./meter.ts"

const documents = "/api/admin/documents"

/** `rowsRead` is a bound, since it moves by a few with SQLite's version. Every other count is exact. */
const expectCost = async (work, { rowsRead: bound, ...exact }) => {
  const { rowsRead, ...actual } = await costOf(work)
  expect.soft(actual).toEqual(exact)
  expect.soft(rowsRead).toBeLessThanOrEqual(bound)
}

describe.each([
  { total: 100, added: 100 },
  { total: 1500, added: 1400 },
])("with $total posts", ({ total, added }) => {
  let draft

  it("a bulk commit is one round trip", async () => {
    const { roundTrips, rowsWritten } = await costOf(() => run(manyPosts(added, total - added + 1)))
    // One more reads the collection.
    expect(roundTrips).toBe(2)
    expect(rowsWritten / added).toBeLessThan(27)
    while (await run(indexOneChunk));
  })

  it("creating and saving a draft", async () => {
    const fields = { title: `Tart ${total}`, body: "Butter, flour and a cold kitchen." }
    const create = async () => (draft = JSON.parse(await request(documents, { collection: "posts", fields })))
    await expectCost(create, { roundTrips: 3, rowsRead: 180, rowsWritten: 19 })
    const save = () => request(`${documents}/${draft.id}`, { fields: { body: "Butter and flour." } }, "PATCH")
    await expectCost(save, { roundTrips: 2, rowsRead: 55, rowsWritten: 16 })
  })

  it("a merge costs what a save does, and an open editor's question is one round trip that seldom writes", async () => {
    const { id, version, fields } = JSON.parse(await request(`${documents}/${draft.id}`))
    const checkIn = () => request(`${documents}/${id}/presence`, { version }, "PUT")
    await expectCost(checkIn, { roundTrips: 1, rowsRead: 12, rowsWritten: 1 })
    await expectCost(checkIn, { roundTrips: 1, rowsRead: 12 })
    await request(`${documents}/${id}`, { fields: { body: "Lard and flour." } }, "PATCH")
    await expectCost(checkIn, { roundTrips: 2, rowsRead: 25 })
    const edits = { version, merge: true, base: { fields }, fields: { body: "Butter and rye." } }
    const merge = () => request(`${documents}/${id}`, edits, "PATCH")
    await expectCost(merge, { roundTrips: 2, rowsRead: 55, rowsWritten: 16 })
  })

  it("a publish, and its run", async () => {
    // Well after the last publish, whose instance it would otherwise ask to share.
    vi.setSystemTime(Date.now() + 5000)
    const publish = () => request(`${documents}/${draft.id}/publish`, {})
    await expectCost(publish, { roundTrips: 2, rowsRead: 80, rowsWritten: 35, objectRequests: 1 })
    await expectCost(runPublishes, {
      steps: 7,
      roundTrips: 9,
      rowsRead: 720,
      rowsWritten: 18,
      objectRequests: 2,
    })
  })

  it("a stored page is one round trip", async () => {
    // About half of a post's rows are read to learn that nothing needs prefetching.
    await expectCost(() => request(draft.url), { roundTrips: 1, rowsRead: 42 })
    await expectCost(() => request("/"), { roundTrips: 1, rowsRead: 95 })
  })

  it("a page's first visit renders and stores it", async () => {
    await expectCost(() => request(`/posts/p${total}`), { roundTrips: 2, rowsRead: 160, rowsWritten: 2 })
    await expectCost(() => request("/feed.xml"), { roundTrips: 2, rowsRead: 650, rowsWritten: 2 })
    await expectCost(() => request("/feed.xml"), { roundTrips: 1, rowsRead: 175 })
  })

  it("a search for a rare word", () =>
    expectCost(() => request(`/api/search?q=number${total}`), { roundTrips: 1, rowsRead: 12 }))

  it.each([
    ["collection=posts", 1, 160],
    ["status=published", 1, 160],
    ["collection=posts&status=draft", 1, 5],
    ["collection=pages&status=published", 1, 5],
    ["collection=posts&status=scheduled", 1, 5],
    ["collection=posts&owner=admin", 1, 320],
    ["status=trashed", 1, 5],
    ["collection=posts&owner=nobody", 1, 5],
    ["collection=posts&search=tart", 2, 20],
    ["collection=posts&search=post", 2, 700],
  ])("the editors' list with %s", (query, roundTrips, rowsRead) =>
    expectCost(() => request(`${documents}?${query}`), { roundTrips, rowsRead }),
  )

  it("a release of 50 documents", async () => {
    const { id } = JSON.parse(await request("/api/admin/releases", { name: "Relaunch" }))
    const listed = JSON.parse(await request(`${documents}?status=published&limit=50`)).documents
    const pins = listed.map((document) => ({ id: document.id, action: "publish" }))
    await request(`/api/admin/releases/${id}/documents`, { documents: pins }, "PUT")
    const publish = () => request(`/api/admin/releases/${id}/publish`, {})
    const { roundTrips, rowsRead, rowsWritten } = await costOf(publish)
    expect(roundTrips).toBe(3)
    expect(rowsRead / pins.length).toBeLessThan(90)
    expect(rowsWritten / pins.length).toBeLessThan(40)
    await runPublishes()
  })

  it("a round of the keeper with nothing to do writes nothing", async () => {
    // The purge needs the deployed entrypoint, and all these posts' pages are still to be rendered.
    const round = () => run(keeperRound(tasks.filter(({ name }) => !["purge", "pages"].includes(name)))(new Map()))
    await costOf(round)
    await expectCost(round, { roundTrips: 11, rowsRead: 50 })
  })
})

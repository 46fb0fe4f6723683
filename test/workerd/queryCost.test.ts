/** What queries cost, with rows as D1 itself reports them. None may grow with the site. */
import { beforeAll, describe, expect, it } from "vitest"
import { commitDocuments, productFields } from "../support/catalogue.ts"
import { costOf, request, run } from "./meter.ts"

let makers: ReadonlyArray<string>
let release: string

beforeAll(async () => {
  await request("/api/admin/collections", { id: "products", fields: productFields })
  makers = await run(
    commitDocuments(
      "pages",
      Array.from({ length: 30 }, (_, n) => ({ fields: { title: `Maker ${n}` } })),
    ),
  )
  const [draft] = await run(
    commitDocuments("products", [{ fields: { title: "Next", price: 1, colour: "red" }, draft: true }]),
  )
  release = JSON.parse(await request("/api/admin/releases", { name: "Next" })).id
  await request(`/api/admin/releases/${release}/documents/${draft}`, { action: "publish" }, "PUT")
})

const product = (n: number) => ({
  date: n * 3_600_000,
  terms: [`tags/t${n % 4}`],
  fields: {
    title: `Product ${n}`,
    price: (n * 7919) % 10_007,
    colour: ["red", "green", "Blue"][n % 3],
    maker: makers[n % 30],
  },
})

const expectCost = async (work: () => Promise<unknown>, roundTrips: number, rowsRead: number) => {
  const cost = await costOf(work)
  expect.soft(cost.roundTrips).toBe(roundTrips)
  expect.soft(cost.rowsRead).toBeLessThanOrEqual(rowsRead)
}

const filtered = { collection: "products", where: { colour: { eq: "red" } }, sort: "price", expand: "maker", limit: 20 }

describe.each([
  { total: 1_000, added: 1_000 },
  { total: 6_000, added: 5_000 },
])("with $total products", ({ total, added }) => {
  beforeAll(async () => {
    for (let from = total - added; from < total; from += 1_000) {
      await run(
        commitDocuments(
          "products",
          Array.from({ length: 1_000 }, (_, n) => product(from + n)),
        ),
      )
    }
    // The first query after a change to the collections reads them.
    await request("/api/documents")
  }, 120_000)

  it.each([
    ["documents?collection=products&where[colour][eq]=red&sort=price&expand=maker&limit=20", 1100],
    ["documents?collection=products&limit=20", 400],
    ["documents?collection=products&where[price][gt]=9000&sort=-price&limit=20", 550],
    ["documents?collection=products&term=tags/t1,tags/t2&limit=20", 650],
    ["documents?collection=products&month=1970-01&limit=20", 400],
    ["documents?collection=pages&limit=1&expand=products.maker", 450],
    ["documents?slug=none", 40],
    ["counts?by=tags", 60],
    ["counts?by=month&collection=products", 70],
  ])("%s is one round trip", (query, rowsRead) => expectCost(() => request(`/api/${query}`), 1, rowsRead))

  it("a listing's last page, rendered and then stored", async () => {
    const last = () => request(`/products/page/${total / 10}`)
    await expectCost(last, 2, 3600)
    await expectCost(last, 1, 1100)
  })

  it("a condition on references, over any state of the site", async () => {
    const where = { maker: { exists: true }, parent: { exists: false } }
    const query = { collection: "products", term: "tags/t1", where, limit: 20 }
    await expectCost(() => request("/api/admin/query", { ...query, perspective: "live" }), 1, 1700)
    await expectCost(() => request("/api/admin/query", query), 3, 1700)
    await expectCost(() => request("/api/admin/query", { ...query, release }), 4, 1700)
  })

  it("a query over drafts, or over a release", async () => {
    await expectCost(() => request("/api/admin/query", filtered), 3, 1700)
    await expectCost(() => request("/api/admin/query", { ...filtered, release }), 4, 1700)
    await expectCost(() => request("/api/admin/query", { collection: "products", limit: 20 }), 3, 500)
    await expectCost(() => request("/api/admin/query", { collection: "products", limit: 20, release }), 4, 1700)
  })
})

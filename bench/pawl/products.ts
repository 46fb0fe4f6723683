/** Fills a site with the catalogue, as files in the form that `pawl site export` writes. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Dev } from "../../test/support/dev.ts"
import { colours, makerCount, makerOf, productOf } from "../catalogue.ts"

const title = { name: "title", type: "text" }

export const collections = [
  { id: "makers", fields: [title, { name: "about", type: "longText" }] },
  {
    id: "products",
    fields: [
      title,
      { name: "body", type: "markdown" },
      { name: "colour", type: "select", options: colours },
      { name: "price", type: "number" },
      { name: "maker", type: "reference", collection: "makers" },
    ],
  },
]

const idOf = (collection: string, index: number): string => `doc_${collection[0]}${String(index).padStart(25, "0")}`

const perImport = 20_000

export const importProducts = async (dev: Dev, count: number): Promise<void> => {
  const root = join(dev.folder, "content")
  const importSome = async (
    collection: string,
    from: number,
    to: number,
    valuesOf: (index: number) => { title: string; body?: string },
  ) => {
    mkdirSync(join(root, collection), { recursive: true })
    for (let index = from; index < to; index++) {
      const { title, body = "", ...fields } = valuesOf(index)
      const date = new Date(Date.UTC(2010, 0, 1, index)).toISOString()
      const head = {
        title,
        date,
        collection,
        url: `/${collection}/${index}`,
        pawl: { id: idOf(collection, index), fields },
      }
      writeFileSync(join(root, collection, `${index}.md`), `---\n${JSON.stringify(head)}\n---\n\n${body}\n`)
    }
    const { published } = (await dev.pawl("site", "import", "content", "--no-media", "--json")).json()
    if (published !== to - from) throw new Error(`${published} of ${to - from} ${collection} were published.`)
    rmSync(root, { recursive: true })
  }
  await importSome("makers", 0, makerCount, makerOf)
  for (let from = 0; from < count; from += perImport) {
    await importSome("products", from, Math.min(from + perImport, count), (index) => {
      const product = productOf(index)
      return { ...product, maker: idOf("makers", product.maker) }
    })
  }
}

/** A release of 1,000 edited documents, from the call until a visitor has the last of them. */
import { send } from "../load.ts"
import { millisecondsOf } from "../measure.ts"
import { admin, finishRun, pawl } from "../pawl/site.ts"
import { largest, type Size, sizeOf } from "../pawl/sizes.ts"
import type { Contender, Row } from "../Row.ts"
import { startFilled } from "../sites.ts"

const pages = 5
const pageSize = 200

const releasing =
  (size: Size): Contender =>
  async (stack) => {
    const { dev, url } = (await startFilled(stack, pawl, size)).site
    const { id } = await admin(dev, "/releases", { name: "Relaunch" })
    let last = ""
    for (let [page, after] = [0, ""]; page < pages; page++) {
      const { documents, next } = await admin(dev, `/documents?collection=posts&limit=${pageSize}${after}`)
      const pins = []
      for (const document of documents) {
        await admin(dev, `/documents/${document.id}`, { fields: { summary: "Relaunched" } }, "PATCH")
        pins.push({ id: document.id, action: "publish" })
        last = document.url
      }
      await admin(dev, `/releases/${id}/documents`, { documents: pins }, "PUT")
      after = `&after=${next}`
    }

    return async () => {
      let runId = ""
      const ms = await millisecondsOf(async () => {
        ;({ runId } = await admin(dev, `/releases/${id}/publish`, {}))
        if (!(await send(url + last)).includes("Relaunched")) throw new Error(`${last} does not show the release.`)
      })
      await finishRun(dev, runId)
      await finishRun(dev, (await admin(dev, `/releases/${id}/undo`, {})).runId)
      return ms
    }
  }

const small = sizeOf(2_000)

export const rows: ReadonlyArray<Row> = [
  { name: `release: 1,000 of ${small.name} documents`, unit: "ms", target: 1, ours: releasing(small) },
  {
    name: `release: 1,000 of ${largest.name} documents, against ${small.name}`,
    unit: "ms",
    target: 0.5,
    ours: releasing(largest),
    peer: releasing(small),
  },
]

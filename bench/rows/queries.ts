/** A filtered, sorted list of 20 with one reference expanded: beside EmDash, and on a large site beside a small one. */
import { colours, makerCount, makerOf, productOf } from "../catalogue.ts"
import { emdash } from "../emdash/site.ts"
import { startFloor } from "../floor.ts"
import { perSecond, send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { pawl } from "../pawl/site.ts"
import { largest, smallest } from "../pawl/sizes.ts"
import { upTo } from "../pawl/width.ts"
import type { Contender, Row } from "../Row.ts"
import type { System } from "../Site.ts"
import { type Filling, startShared } from "../sites.ts"

const products = (count: number): Filling => ({
  name: `products-${count}`,
  fill: (site) => site.addProducts(count).then(() => []),
})

/** Gives the address for each turn, once the site has answered one rightly. */
export const cheapest = async (system: System, count: number) => {
  const { site } = await startShared(system, products(count))
  const urlOf = (turn: number): string => site.url + site.cheapestPath(colours[turn % colours.length]!)
  const { documents }: { documents: Array<{ fields: { price: number; maker: { fields: { about?: string } } } }> } =
    JSON.parse(await send(urlOf(0)))
  const isRight = documents.every(
    ({ fields }, index) => fields.maker.fields.about && fields.price >= (documents[index - 1]?.fields.price ?? 0),
  )
  if (documents.length !== 20 || !isRight) throw new Error(`${system.name} gave a wrong list.`)
  return urlOf
}

const warmed = async (urlOf: (turn: number) => string) => {
  const once = () => perSecond({ clients: 16, seconds: 1.5 }, (turn) => send(urlOf(turn)))
  await once()
  return once
}

const rate =
  (system: System): Contender =>
  async () =>
    warmed(await cheapest(system, smallest.count))

/** One join over tables and an index that are made for this query. */
const floor: Contender = async (stack) => {
  const url = await startFloor(stack, "")
  const json = { makers: upTo(makerCount).map(makerOf), products: upTo(smallest.count).map(productOf) }
  await send(`${url}/catalogue`, { json })
  const urlOf = (turn: number): string => `${url}/cheapest?colour=${colours[turn % colours.length]}`
  if (JSON.parse(await send(urlOf(0))).length !== 20) throw new Error("The floor gave a wrong list.")
  return warmed(urlOf)
}

const timed = async (urlOf: (turn: number) => string) => {
  const once = () => medianOf(21, (turn) => millisecondsOf(() => send(urlOf(turn))))
  await once()
  return once
}

const growth = (name: string, contenderAt: (count: number) => Contender): Row => ({
  name: `growth: ${name}`,
  unit: "ms",
  target: 0.5,
  ours: contenderAt(largest.count),
  peer: contenderAt(smallest.count),
})

export const rows: ReadonlyArray<Row> = [
  { name: "read: query", unit: "per second", target: 3, ours: rate(pawl), peer: rate(emdash), beside: { floor } },
  growth("query", (count) => async () => timed(await cheapest(pawl, count))),
  growth("a listing's last page", (count) => async () => {
    const { site } = await startShared(pawl, products(count))
    return timed(() => `${site.url}/products/page/${Math.ceil(count / 10)}`)
  }),
]

import { getEmDashCollection } from "emdash"

// EmDash expands references only for one entry at a time. A field that holds a plain id takes one more query for all.
export const GET = async ({ url }) => {
  const where = { colour: url.searchParams.get("colour") }
  const { entries } = await getEmDashCollection("products", { where, orderBy: { price: "asc" }, limit: 20 })
  const makers = await getEmDashCollection("makers", { where: { id: entries.map(({ data }) => data.maker) } })
  const byId = new Map(makers.entries.map(({ data }) => [data.id, data]))
  return Response.json({
    documents: entries.map(({ id, data: { title, price, maker } }) => ({
      id,
      title,
      fields: { price, maker: { title: byId.get(maker).title, fields: { about: byId.get(maker).about } } },
    })),
  })
}

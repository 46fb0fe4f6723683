import { search } from "emdash"

export const GET = async ({ url }) =>
  Response.json(await search(url.searchParams.get("q"), { collections: ["posts"], limit: 20 }))

import { getEmDashCollection } from "emdash"

const escaped = (text) => (text ?? "").replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`)

export const GET = async ({ url }) => {
  const { entries } = await getEmDashCollection("posts", { orderBy: { published_at: "desc" }, limit: 20 })
  const items = entries.map(
    ({ id, data }) =>
      `<item><title>${escaped(data.title)}</title><link>${url.origin}/posts/${id}</link><description>${escaped(data.excerpt)}</description></item>`,
  )
  return new Response(`<rss version="2.0"><channel><title>Posts</title>${items.join("")}</channel></rss>`, {
    headers: { "content-type": "application/rss+xml" },
  })
}

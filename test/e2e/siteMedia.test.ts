import { afterAll, expect, test } from "vitest"
import { startDev } from "../support/dev.ts"
import { namesThePlace, photo, shown } from "../support/photos.ts"
import { mp4 } from "../support/recordings.ts"

const dev = await startDev()
afterAll(dev.stop)

const upload = async (name, body) => {
  const reply = await fetch(`${dev.siteUrl}/api/admin/media?name=${name}`, {
    method: "POST",
    headers: { authorization: `Bearer ${dev.siteToken}` },
    body,
    duplex: "half",
  })
  expect(reply.status).toBe(201)
  return reply.json()
}
const get = (path, init) => fetch(dev.siteUrl + path, init)

test.each(["jpeg", "png", "webp"])("a %s is served upright and without its place at every width", async (format) => {
  const { id, url } = await upload("tart", await photo(format, 6))
  for (const [query, width, type] of [
    ["", 800, format],
    ["?w=320", 320, "webp"],
    ["?w=320", 320, "webp"],
    ["?w=1280", 800, format],
  ] as const) {
    const reply = await get(url + query)
    expect([reply.headers.get("content-type"), reply.headers.get("cache-tag")]).toEqual([
      `image/${type}`,
      `media:${id}`,
    ])
    const bytes = await reply.bytes()
    expect(await namesThePlace(bytes)).toBe(false)
    const picture = await shown(bytes)
    expect([picture.width, picture.height]).toEqual([width, width * 1.5])
    const topRightRed = picture.pixels[(width - 1) * 3]
    expect(topRightRed).toBeGreaterThan(200)
  }
})

test("a photo that the Images binding refuses is served as it is, without its place", async () => {
  const whole = await photo("jpeg")
  const { url } = await upload("cut.jpg", whole.subarray(0, -2000))
  const reply = await get(`${url}?w=320`)
  expect([reply.status, reply.headers.get("content-type")]).toEqual([200, "image/jpeg"])
  expect(await namesThePlace(await reply.bytes())).toBe(false)
})

test("a long video whose index comes last loses its track of positions", async () => {
  const frames = Buffer.alloc(12_000_000, "frame")
  const video = mp4([
    { handler: "meta", samples: ["+52.2034+000.1234/"] },
    { handler: "vide", samples: [frames] },
  ])
  const { url } = await upload("ride.mp4", new Blob([video]).stream())
  const served = Buffer.from(await (await get(url)).bytes())
  expect([served.length, served.includes(frames), served.includes("52.2034")]).toEqual([video.length, true, false])
})

test("a long file of unknown length streams in, and out by range", async () => {
  const bytes = Buffer.alloc(12_000_000, "0123456789a")
  const { url } = await upload("long.txt", new Blob([bytes]).stream())
  const whole = await get(url, { headers: { "accept-encoding": "identity" } })
  expect(bytes.equals(await whole.bytes())).toBe(true)
  const part = await get(url, { headers: { range: "bytes=5242870-5242889" } })
  expect([part.status, await part.text()]).toEqual([206, bytes.toString("utf8", 5_242_870, 5_242_890)])
})

test("a drawing is sandboxed, cannot be deleted while in use, and comes back from the trash", async () => {
  const { id, url } = await upload("a.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>')
  expect((await get(url)).headers.get("content-security-policy")).toMatch(/^sandbox;/)
  const post = await (
    await dev.site("/api/admin/documents", { collection: "posts", fields: { title: "A", image: id } })
  ).json()
  const trash = () => dev.site(`/api/admin/media/${id}`, undefined, "DELETE")
  expect((await (await trash()).json()).uses).toEqual([{ id: post.id, title: "A", status: "draft" }])
  await dev.site(`/api/admin/documents/${post.id}`, { fields: { image: null } }, "PATCH")
  await trash()
  expect((await get(url)).status).toBe(404)
  await dev.site(`/api/admin/media/${id}/recover`, {})
  await dev.site(`/api/admin/media/${id}`, { shared: true }, "PATCH")
  expect((await get(url)).status).toBe(200)
})

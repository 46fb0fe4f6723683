/** Media: single files of each size, and a library of few and of many. */
import { randomBytes } from "node:crypto"
import sharp from "sharp"
import type { Dev } from "../../test/support/dev.ts"
import { mp4 } from "../../test/support/recordings.ts"
import { download, inParallel, send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { admin } from "../pawl/site.ts"
import { get, inBrowser, onSites, row, screen, sharedSite, sizes, timed, upTo } from "../pawl/width.ts"
import type { Row } from "../Row.ts"
import { nothing } from "../sites.ts"

type File = () => Promise<Uint8Array>

/** Noise, which packs about as badly as a photo of leaves. */
const photo =
  (width: number, height: number): File =>
  () =>
    sharp(randomBytes(width * height * 3), { raw: { width, height, channels: 3 } })
      .jpeg({ quality: 75 })
      .toBuffer()

/** An MP4 file with its index last, as cameras write it, and frames of 40 KB that no player could show. */
const video =
  (megabytes: number): File =>
  async () =>
    mp4([{ handler: "vide", samples: Array(megabytes * 25).fill(randomBytes(39_990)) }])

const upload = async (dev: Dev, name: string, bytes: Uint8Array): Promise<{ id: string; url: string }> => {
  const headers = { authorization: `Bearer ${dev.siteToken}` }
  return JSON.parse(await send(`${dev.siteUrl}/api/admin/media?name=${name}`, { headers, bytes }))
}

/** Gives what sends the file once more, and answers with its public address. */
const uploaderOf = async (file: File) => {
  const [{ dev, url }, bytes] = [await sharedSite(nothing), await file()]
  return async () => url + (await upload(dev, "file", bytes)).url
}

const transfers = (what: string, files: readonly [File, File]): Array<Row> => [
  row(`media, ${what}, upload`, files, (file) => async () => timed(await uploaderOf(file))),
  row(`media, ${what}, serve`, files, (file) => async () => {
    const address = await (await uploaderOf(file))()
    return timed(() => download(address))
  }),
]

const photos = [photo(480, 320), photo(6000, 4000)] as const
const videos = [video(1), video(100)] as const

const singleFiles = [
  ...transfers("a photo of 24 megapixels", photos),
  row("media, a photo of 24 megapixels, first resized copy", photos, (file) => async () => {
    const uploadOne = await uploaderOf(file)
    return () => medianOf(3, () => uploadOne().then((address) => millisecondsOf(() => download(`${address}?w=320`))))
  }),
  row("media, a photo of 24 megapixels, kept resized copy", photos, (file) => async () => {
    const address = `${await (await uploaderOf(file))()}?w=320`
    await download(address)
    return timed(() => download(address))
  }),
  ...transfers("a video of 100 MB", videos),
  row("media, a video of 100 MB, its last 64 KB", videos, (file) => async () => {
    const address = await (await uploaderOf(file))()
    return timed(() => download(address, { range: "bytes=-65536" }))
  }),
]

/** One post for every ten files shows the oldest, which is the logo. */
const libraries = sizes("files", [10, 10_000], async (dev, count) => {
  const bytes = await photo(48, 32)()
  const logo = await upload(dev, "logo.jpg", bytes)
  await inParallel(8, upTo(count - 1), (n) => upload(dev, `photo-${n}.jpg`, bytes))
  await inParallel(8, upTo(count / 10), (n) =>
    admin(dev, "/documents", { collection: "posts", fields: { title: `Post ${n}`, image: logo.id } }),
  )
})

const manyFiles = onSites("media, 10,000 files", libraries, {
  list: get("/media"),
  "search for the oldest": get("/media?search=logo"),
  "the empty trash": get("/media?trashed=true"),
  "a file's uses": async ({ dev }) => {
    const [{ id }] = (await admin(dev, "/media?search=logo")).media
    return () => admin(dev, `/media/${id}/uses`)
  },
  ...inBrowser({ "console library": screen("/media", "photo-") }),
})

export const rows: ReadonlyArray<Row> = [...singleFiles, ...manyFiles]

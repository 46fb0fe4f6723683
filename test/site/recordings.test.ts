/** Videos and sounds lose their location data, and nothing that plays. */
import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { namesThePlace, photo, shown } from "../support/photos.ts"
import {
  box,
  bytes,
  element,
  id3,
  id3Frame,
  mp4,
  ofUnknownSize,
  oggPage,
  riffChunk,
  u32,
} from "../support/recordings.ts"
import { adminToken, siteTest, visit } from "../support/site.ts"

const place = "+52.2034+000.1234/"

const upload = (body) =>
  visit("/api/admin/media?name=clip", { method: "POST", headers: { authorization: `Bearer ${adminToken}` }, body })

const stored = Effect.fnUntraced(function* (body) {
  const { status, text, json } = yield* upload(body)
  expect(status, text).toBe(201)
  return Buffer.from((yield* visit(json.url)).bytes)
})

/** The file keeps its length and each of `kept` where it was, and loses the place. */
const expectBlanked = Effect.fnUntraced(function* (original, ...kept) {
  const file = yield* stored(original)
  expect([original.includes(place), file.includes(place), file.length]).toEqual([true, false, original.length])
  for (const part of kept) expect(file.indexOf(part), part).toBe(original.indexOf(part))
  return file
})

const blobKeys = Blobs.use(({ list }) => Effect.map(list("media/"), ({ blobs }) => blobs))

const video = { handler: "vide", samples: ["first frame", "second frame"] }
const sound = { handler: "soun", samples: ["a long hum"], frames: 2 }
const data = (handler) => ({ handler, samples: [place, place] })

describe("MP4 and QuickTime", () => {
  for (const indexFirst of [true, false]) {
    siteTest(`tracks of data go, with the index ${indexFirst ? "first" : "last"}`, function* () {
      for (const handler of ["meta", "camm", "data", "gps "]) {
        const original = mp4([sound, data(handler), video, `freeGPS ${place}`], { indexFirst })
        const file = yield* expectBlanked(original, ...video.samples, ...sound.samples, "vide", "soun")
        expect(file.includes(bytes(u32(0, 0), handler))).toBe(false)
      }
    })
  }

  siteTest("subtitles stay, but for those with coordinates", function* () {
    const positions = [
      "GPS(0.1234,52.2034,16)",
      "[latitude: 52.203412] [longitude: 0.123456]",
      "$GPRMC,5212.20,N",
      "N 52°12'",
    ]
    const samples = ["Pi is 3.14159", place, ...positions.map((text) => Buffer.from(text)), "Bake at 180° 20 minutes"]
    const file = yield* expectBlanked(mp4([video, { handler: "sbtl", samples }]), "Pi is 3.14159", "20 minutes")
    expect(positions.filter((text) => file.includes(text))).toEqual([])
  })

  siteTest("the names of tracks, compressors and chapters go, and subtitles stay", function* () {
    const header = (id) => box("tkhd", u32(0, 0, 0, id))
    const description = box("stsd", u32(0, 1), box("avc1", Buffer.alloc(42), place.padEnd(32), "depth"))
    const original = mp4([
      { ...video, name: place, inTrack: [header(1), box("tref", box("chap", u32(2)))], inTables: [description] },
      { handler: "text", samples: ["Mill Lane"], inTrack: [header(2)] },
      { handler: "text", samples: ["Hello"], inTrack: [header(3)] },
    ])
    const file = yield* expectBlanked(original, ...video.samples, "depth", "text", "Hello")
    expect(file.includes("Mill Lane")).toBe(false)
  })

  siteTest("tags, free space, XMP and trailers go, from a video or a voice memo", function* () {
    const inIndex = [box("udta", place), box("gps ", place), box("trak", box("mdia", box("udta", place)))]
    const after = [box("free", place), box("uuid", place), box("inst", place)]
    for (const brand of ["mp42", "qt  ", "M4A "]) {
      yield* expectBlanked(mp4([video], { brand, inIndex, after }), ...video.samples)
    }
  })

  siteTest("a long video whose index is last leaves no other copy behind, even when it is refused", function* () {
    const long = { handler: "vide", samples: [Buffer.alloc(11_000_000, "v"), "last frame"] }
    expect((yield* upload(mp4([long, data("meta")], { inIndex: [box("mvex")] }))).status).toBe(400)
    expect(yield* blobKeys).toHaveLength(0)
    const file = yield* expectBlanked(mp4([data("meta"), long, data("meta")]), "last frame")
    expect(file.includes(long.samples[0])).toBe(true)
    expect(yield* blobKeys).toHaveLength(1)
  })

  siteTest("a video in fragments is kept if it has only picture and sound, and refused otherwise", function* () {
    const fragments = {
      indexFirst: true,
      inIndex: [box("mvex")],
      after: [box("moof", box("udta", place)), box("mdat", "more")],
    }
    yield* expectBlanked(mp4([video], fragments), "more")
    expect((yield* upload(mp4([video, data("meta")], fragments))).json.message).toMatch(/in fragments.*Save it as MP4/)
  })
})

const matroska = (docType, container) => {
  const track = (number, type) =>
    element("ae", element("d7", [number]), element("536e", place), element("83", [type]), element("86", "V_VP9"))
  const block = (id, number, text) => element(id, [0x80 | number, 0, 0, 0], text)
  return bytes(
    element("1a45dfa3", element("4282", docType)),
    container(
      "18538067",
      element("114d9b74", element("4dbb", element("53ab", Buffer.from("1254c367", "hex")))),
      element("1549a966", element("bf", "CRC!"), element("7ba9", place), element("2ad7b1", "scale")),
      element(
        "1043a770",
        element("45b9", element("b6", element("91", "start"), element("b6", element("80", element("85", place))))),
      ),
      element("1654ae6b", track(1, 1), track(2, 17), track(3, 33)),
      element("1941a469", Buffer.alloc(70_000), place),
      container(
        "1f43b675",
        block("a3", 1, "first frame"),
        element("a0", block("a1", 2, "Hello")),
        element("a0", block("a1", 2, place)),
        block("a3", 3, "binary fix"),
        element("a0", block("a1", 1, "second frame")),
      ),
      element("1254c367", element("7373", element("67c8", element("45a3", "LOCATION"), element("4487", place)))),
      element("ec", place),
    ),
  )
}

siteTest("WebM and Matroska lose tags, names, attachments and tracks of data, whatever their sizes", function* () {
  for (const original of [matroska("webm", ofUnknownSize), matroska("matroska", element)]) {
    const file = yield* expectBlanked(original, ...video.samples, "Hello", "V_VP9", "scale", "start")
    expect(file.includes("CRC!")).toBe(false)
    expect([file.includes("binary fix"), file.includes("1254c367", "hex")]).toEqual([false, false])
    expect((yield* stored(file)).equals(file)).toBe(true)
  }
})

const mpegFrame = bytes([0xff, 0xfb, 0x90, 0x64], Buffer.alloc(413, "a"))
const wav = riffChunk(
  "RIFF",
  "WAVE",
  riffChunk("iXML", place, "!"),
  riffChunk("data", "a hum"),
  riffChunk("_PMX", place),
)
const flac = bytes("fLaC", [0, 0, 0, 4], "info", [0x84, 0, 0, place.length], place, "a hum")
const opus = bytes(
  oggPage(2, "OpusHead and the rest"),
  oggPage(0, `OpusTags${place}`.padEnd(255)),
  oggPage(1, place),
  oggPage(0, "a hum"),
)

describe("sound", () => {
  siteTest("an MP3 keeps its title, chapters and cover, and loses the rest", function* () {
    const cover = yield* Effect.promise(() => photo("jpeg"))
    const [title, own] = [id3Frame("TIT2", "\0Tart"), id3Frame("TXXX", "\0location\0", place)]
    const chapter = (...frames) => id3Frame("CHAP", "one\0", Buffer.alloc(16), ...frames)
    const tag = id3(
      title,
      own,
      id3Frame("PRIV", place),
      chapter(title, own),
      id3Frame("APIC", "\0image/jpeg\0\x03\0", cover),
    )
    const ape = bytes(place, "APETAGEX", u32(0), u32(place.length + 32).reverse(), Buffer.alloc(16))
    const file = yield* stored(bytes(tag, mpegFrame, ape, `TAG${place}`.padEnd(128)))
    expect([file.includes(place), file.includes(bytes(title, chapter(title)))]).toEqual([false, true])
    expect(file.subarray(-mpegFrame.length)).toEqual(mpegFrame)
    const picture = file.subarray(file.indexOf("ffd8ff", "hex"), -mpegFrame.length)
    expect(yield* Effect.promise(() => namesThePlace(picture))).toBe(false)
    const [before, after] = yield* Effect.promise(() => Promise.all([shown(cover), shown(picture)]))
    expect(after.pixels.equals(before.pixels)).toBe(true)
  })

  siteTest("WAV, AIFF and FLAC lose their tags", function* () {
    const aiff = bytes("FORM", u32(44), "AIFF", "ANNO", u32(place.length), place, "SSND", u32(6), "a hum.")
    for (const original of [wav, aiff, flac]) yield* expectBlanked(original, "a hum")
  })

  siteTest("Ogg loses its comments, across pages whose checksums are then right", function* () {
    const file = yield* expectBlanked(opus, "OpusTags", "a hum")
    const start = file.indexOf("OggS", 1)
    const page = Buffer.from(file.subarray(start, file.indexOf("OggS", start + 1)))
    const checksum = page.readUint32LE(22)
    // Followed by its checksum, a page is a multiple of the polynomial.
    let remainder = BigInt(`0x${bytes(page.fill(0, 22, 26), u32(checksum)).toString("hex")}`)
    while (remainder >> 32n) remainder ^= 0x104c11db7n << BigInt(remainder.toString(2).length - 33)
    expect(remainder).toBe(0n)
  })
})

siteTest("a recording that cannot be cleared of it is refused with advice", function* () {
  for (const [body, advice] of [
    [riffChunk("RIFF", "AVI ", riffChunk("LIST", place)), "Save it as MP4"],
    [bytes("FLV\x01", place), "Save it as MP4"],
    [bytes("MAC ", place), "Save it as MP3"],
    [oggPage(2, `Speex   ${place}`), "Save it as MP3"],
  ]) {
    const { status, json } = yield* upload(body)
    expect([status, json.message]).toEqual([400, expect.stringContaining(advice)])
  }
})

siteTest("a recording that is cut short anywhere is refused, or stored without the place", function* () {
  const movies = [true, false].map((indexFirst) => mp4([data("meta"), video], { indexFirst }))
  const short = matroska("webm", ofUnknownSize)
  for (const whole of [...movies, short, wav, flac, opus]) {
    for (let length = whole.length; length > Math.max(40, whole.length - 300); length -= 7) {
      const { status, json } = yield* upload(whole.subarray(0, length))
      expect([201, 400]).toContain(status)
      if (status === 201) expect((yield* visit(json.url)).text).not.toContain(place)
    }
  }
})

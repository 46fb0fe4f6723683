/** Good files, damaged at random, through the routes that read them. Each is taken or refused with its cause. */
import { gunzipSync, gzipSync } from "node:zlib"
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { afterAll, test } from "vitest"
import { FieldType } from "../../../src/lib/site/fields/FieldTypes.ts"
import { convertValue, targetsOf } from "../../../src/lib/site/values/Conversions.ts"
import { checkValue } from "../../../src/lib/site/values/FieldValues.ts"
import { normalizePath, slugify } from "../../../src/lib/site/Paths.ts"
import { folder, wxr, wxrItem } from "../../sources/read.ts"
import { contentOfSite, download, furnish, query, run, upload } from "../../support/backup.ts"
import { photo } from "../../support/photos.ts"
import { makeTally, seeds } from "../../support/seeds.ts"
import { adminToken, finish, send, siteTest, visit } from "../../support/site.ts"
import { awkwardNumbers, awkwardTexts, damaged, unexplained } from "./badInput.ts"
import { chanceOf } from "./chance.ts"

const tally = makeTally()
afterAll(tally.report)

const html = `<h2>Jam</h2>[caption id="a"]<img src="https://old.example/a.png" alt="A"> A[/caption]\n\n<ul><li>a<ol start="2">
<li><a href="/blog/post-1/">b</a></ol></ul><table><tr><th>a<tr><td colspan="2">b</table><pre><code>c</code></pre>[gallery ids="3"]`

const wordpress = wxr(
  wxrItem(1, { content: html }, '<category domain="post_tag" nicename="jam">Jam</category>'),
  wxrItem(2, { post_type: "page", post_parent: 1, status: "future", post_date_gmt: "2030-01-01 00:00:00" }),
  wxrItem(3, { post_type: "attachment", attachment_url: "https://old.example/a.png" }),
)

const ghostPost = {
  id: "1",
  title: "Jam",
  slug: "jam",
  html,
  status: "published",
  type: "post",
  published_at: "2020-05-06T07:08:09.000Z",
}
const ghost = (post) => {
  const data = {
    posts: [post],
    tags: [{ id: "2", name: "Tea", slug: "tea" }],
    posts_tags: [{ post_id: "1", tag_id: "2" }],
  }
  return JSON.stringify({ db: [{ meta: { version: "5.0.0" }, data }] })
}

const markdownFiles = {
  "hugo.toml": 'title = "Larder"\ntimeZone = "Europe/London"\n[permalinks]\nposts = "/:year/:slug/"\n',
  "content/posts/a.md":
    '---\ntitle: Jam\ndate: 2020-05-06 07:08\ntags: [a, b]\naliases: [/old]\n---\n{{< figure src="a.png" >}} [b](b.md)\n',
  "content/posts/b.md":
    '+++\ntitle = "Tea"\ndate = 2020-05-06\nurl = "/tea/"\n+++\n{% highlight js %}a{% endhighlight %}\n',
}

const sources = {
  WordPress: (chance) => Effect.succeed(damaged(Buffer.from(wordpress), chance)),
  "WordPress values": (chance) => {
    const name = chance.pick(["title", "link", "post_name", "post_date_gmt", "status", "post_type", "post_parent"])
    const content = String(damaged(Buffer.from(html), chance))
    return Effect.succeed(Buffer.from(wxr(wxrItem(chance.below(1e6), { content, [name]: chance.pick(awkwardTexts) }))))
  },
  Ghost: (chance) => Effect.succeed(damaged(Buffer.from(ghost(ghostPost)), chance)),
  "Ghost values": (chance) => {
    const value = chance.pick([...awkwardTexts, ...awkwardNumbers, null, [], {}])
    return Effect.succeed(
      Buffer.from(ghost({ ...ghostPost, id: `${chance.below(1e6)}`, [chance.pick(Object.keys(ghostPost))]: value })),
    )
  },
  Markdown: (chance) => {
    const [path, text] = chance.pick(Object.entries(markdownFiles))
    return Stream.mkUint8Array(folder({ ...markdownFiles, [path]: damaged(Buffer.from(text), chance) }))
  },
  "Markdown values": (chance) => {
    const line = `${chance.pick(["title", "date", "slug", "url", "tags", "aliases", "draft"])}: ${JSON.stringify(chance.pick(awkwardTexts))}`
    return Stream.mkUint8Array(folder({ [`content/posts/${chance.below(1e6)}.md`]: `---\n${line}\n---\nText` }))
  },
  tar: (chance) =>
    Effect.map(Stream.mkUint8Array(folder(markdownFiles)), (tar) =>
      damaged(chance.oneIn(2) ? gzipSync(tar) : tar, chance),
    ),
}

/** Gives the run's error, if it had one. */
const outcomeOf = Effect.fnUntraced(function* (what, path, body) {
  const reply = yield* send("POST", path, body)
  expect(reply.status, reply.text).toBeLessThan(500)
  const { error } = reply.status === 202 ? yield* finish(reply.json) : { error: reply.json.message }
  expect(error ?? "", what).not.toMatch(unexplained)
  tally.add(`${what}: ${error === null ? "taken" : "refused"}`)
  return error
})

const photos = await Promise.all(["jpeg", "png", "webp", "gif", "avif", "tiff"].map((format) => photo(format, 6)))

for (const seed of seeds(1)) {
  siteTest(`exports of other systems (seed ${seed})`, function* () {
    const chance = chanceOf(seed)
    for (const [what, make] of Object.entries(sources)) {
      for (let tries = 0; tries < 8; tries++) yield* outcomeOf(what, "/imports", yield* upload(yield* make(chance)))
    }
    const live = (yield* query("SELECT path FROM live_documents")).map(({ path }) => encodeURI(path))
    for (const path of ["/", "/feed.xml", "/sitemap.xml", ...live]) expect((yield* visit(path)).status, path).toBe(200)
  })

  siteTest(`a backup is restored exactly or not at all (seed ${seed})`, function* () {
    yield* furnish
    const archive = yield* download((yield* run("/backups")).id)
    const before = yield* contentOfSite
    for (let tries = 0; tries < 8; tries++) {
      const source = yield* upload(
        damaged(tries % 2 === 0 ? archive : gunzipSync(archive), chanceOf(`${seed} ${tries}`)),
      )
      yield* outcomeOf("backup", "/restore/replace", { source, confirm: "replace" })
      expect(yield* contentOfSite).toEqual(before)
    }
  })

  siteTest(`photos (seed ${seed})`, function* () {
    const chance = chanceOf(seed)
    for (let tries = 0; tries < 60; tries++) {
      const init = {
        method: "POST",
        headers: { authorization: `Bearer ${adminToken}` },
        body: damaged(chance.pick(photos), chance),
      }
      const { status, text, json } = yield* visit("/api/admin/media?name=photo", init)
      expect([201, 400], text).toContain(status)
      if (status === 201) expect((yield* visit(json.url)).bytes).toHaveLength(json.size)
      tally.add(`photo: ${status === 201 ? "taken" : "refused"}`)
    }
  })

  test(`paths, slugs and conversions of any text (seed ${seed})`, () => {
    const chance = chanceOf(seed)
    for (let tries = 0; tries < 300; tries++) {
      const text = Array.from({ length: 1 + chance.below(3) }, () => chance.pick(awkwardTexts)).join("")
      const path = normalizePath(text)
      if (path !== undefined) expect(normalizePath(encodeURI(path))).toBe(path)
      expect(normalizePath(`/${slugify(text)}`)).toBe(`/${slugify(text)}`)
      const from = chance.pick(FieldType.literals.filter((type) => checkValue({ type }, text)._tag === "Success"))
      for (const to of targetsOf(from))
        expect(["Success", "Failure"]).toContain(convertValue(from, to, text, { timeZone: "UTC" })._tag)
    }
  })
}

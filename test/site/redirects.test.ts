import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { chainAt, extended, locationOf } from "../../src/lib/site/public/Redirects.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { backUp, onNewSite, restore } from "../support/backup.ts"
import { join } from "../support/people.ts"
import { act, publishPost, settled } from "../support/publishing.ts"
import { actOn, problemsOf, releaseOf } from "../support/releases.ts"
import { admin, adminToken, createPost, origin, send, siteTest, visit } from "../support/site.ts"
import { moment, rewind } from "./timeTravel/support.ts"

const answer = (path) =>
  Effect.map(visit(path), ({ status, headers }) => `${status} ${headers.get("location") ?? ""}`.trim())
const answers = (...paths) => Effect.forEach(paths, answer)
const save = (from, to, status, query = "") => admin("PUT", `/redirects${query}`, { from, to, status })
const refusal = (from, to, status) =>
  Effect.map(send("PUT", "/redirects", { from, to, status }), ({ json }) => json.message)
const store = (states) =>
  Commits.use(({ commit }) =>
    commit({
      actor: "admin",
      action: "import",
      changes: Object.entries(states).map(([id, state]) => created("redirect", id, state)),
    }),
  )
const roundTrips = Effect.fnUntraced(function* (request) {
  yield* settled
  return (yield* (yield* Seam).record(request)).calls.filter(({ target }) => target === "database").length
})

describe("a wildcard", () => {
  siteTest("puts the rest of the path in its target, and the longest one wins", function* () {
    yield* save("/blog/*", "/posts/:splat")
    yield* save("/blog/2019/*", "https://old.example/archive/:splat")
    yield* save("/find/*", "/search?q=:splat")
    yield* save("/blog/2019/kept", "/")
    expect(yield* answers("/blog/a/音", "/blog/", "/blogs", "/blog/2019/a/", "/blog/2019/kept", "/find/a&b=c")).toEqual(
      [
        "301 /posts/a/%E9%9F%B3",
        "301 /posts/",
        "404",
        "301 https://old.example/archive/a/",
        "301 /",
        "301 /search?q=a%26b%3Dc",
      ],
    )
  })

  siteTest("hides nothing that the site has", function* () {
    const { url } = yield* publishPost("Quince", { tags: ["jam"] })
    yield* save("/*", "https://new.example/:splat")
    const own = [url, "/", "/feed.xml", "/tags/jam", "/tags", "/archive", "/sitemap.xml", "/robots.txt", "/search"]
    expect(yield* answers(...own)).toEqual(own.map(() => "200"))
    expect(yield* answers("/_pawl/nothing", "/posts/pear")).toEqual(["404", "301 https://new.example/posts/pear"])
  })

  siteTest("may lead under itself, and ends as not found where that has no page", function* () {
    yield* publishPost("Setup", { path: "/docs/v2/setup" })
    yield* save("/docs/*", "/docs/v2/:splat")
    expect(yield* answers("/docs/setup", "/docs/nothing")).toEqual(["301 /docs/v2/setup", "404"])
  })

  siteTest("is refused if it is malformed, or leads back to itself", function* () {
    yield* save("/a/*", "/b/:splat")
    for (const [from, to, words] of [
      ["/b/*", "/a/:splat", /loop/],
      ["/c/*", `${origin}/c/:splat`, /loop/],
      ["/c/(.*)", "/d/$1", /in place of a pattern/],
      ["/c/:slug", "/d/:slug", /in place of a pattern/],
      ["/c/*", "/d/$1", /Write :splat/],
      ["/c#part", "/d", /without #/],
      ["https://old.example/c", "/d", /setting `origin`/],
      ["/c*", "/", /whole last part/],
      ["/c/*/d", "/", /whole last part/],
      ["/c/*?p=1", "/", /whole last part/],
      ["/c/*/*", "/", /one wildcard/],
      [`${"/c".repeat(11)}/*`, "/", /10 segments/],
      ["/api/*", "/", /does not use itself/],
      ["/c", "/d/:splat", /ends in \/\*/],
      ["/c/*", "/d/*", /Write :splat/],
      ["/c/*", "https://a:splat@example.org/", /after the host/],
      ["/c/*", "mailto::splat", /after the host/],
    ]) {
      expect(yield* refusal(from, to), `${from} ${to}`).toMatch(words)
    }
    yield* save(`${"/c".repeat(10)}/*`, "/d/:splat")
    expect(yield* answer("/c".repeat(12))).toBe("301 /d/c/c")
  })

  it("cannot change the host, whatever the target and the visitor's path", () => {
    const targets = [
      "/:splat",
      "/:splat/x",
      "/:splat/:splat/x",
      "/.:splat/x",
      "/?a=:splat",
      "https://b.example/:splat",
      "https://b.example?:splat",
      "https://b.example#:splat",
      "https:///b.example/:splat",
      "https://u:splat@b.example/",
    ]
    const pieces = [
      "",
      "/",
      "//",
      "%2F",
      "%5C",
      "@",
      ":",
      ".",
      "%2e",
      "%09",
      "%20",
      "c.example",
      "https:",
      "$`",
      "%EF%BC%8F",
    ]
    for (const to of targets) {
      for (const rest of pieces.flatMap((a) => pieces.flatMap((b) => pieces.map((c) => a + b + c)))) {
        const { link } = extended(chainAt(`/go/${rest}`), { from: "/go/*", to, status: 301 }, [origin])
        expect(new URL(locationOf(link), origin).host, `${to} ${rest}`).toBe(new URL(to, origin).host)
      }
    }
  })
})

describe("a status", () => {
  siteTest("is sent, and a chain is temporary if any link is", function* () {
    const { id, url } = yield* publishPost("Quince")
    yield* save("/today", url, 302)
    yield* save("/a", "/today")
    yield* save("/b", "/", 308)
    yield* admin("PATCH", `/documents/${id}`, { slug: "pear" })
    yield* act(id, "publish")
    expect(yield* answers("/today", "/a", "/b")).toEqual(["302 /posts/pear", "302 /posts/pear", "308 /"])
  })

  siteTest("of 410 gives the page for what is not found, and leaves the link out of menus", function* () {
    yield* admin("PUT", "/menus/main", { items: [{ label: "Shop", url: "/shop" }] })
    yield* save("/shop", null, 410)
    yield* save("/forum/*", undefined, 410)
    for (let round = 0; round < 2; round++) {
      const [gone, absent] = [yield* visit("/shop"), yield* visit("/nothing")]
      expect([gone.status, absent.status, yield* answer("/forum/1")]).toEqual([410, 404, "410"])
      expect(gone.text).toBe(absent.text)
      expect(gone.text).not.toMatch(/Shop|>404</)
      yield* settled
    }
    expect(yield* refusal("/x", "/", 410)).toMatch(/leads nowhere/)
    expect(yield* refusal("/x", null, 302)).toMatch(/or the status 410/)
  })

  siteTest("of 410 gives that page in the language of its address", function* () {
    yield* admin("PATCH", "/settings", { languages: ["fr"] })
    yield* save("/fr/forum/*", null, 410)
    for (let round = 0; round < 2; round++) {
      expect(yield* visit("/fr/forum/1")).toMatchObject({ status: 410, text: expect.stringContaining('lang="fr"') })
      yield* settled
    }
    expect(yield* roundTrips(visit("/fr/forum/2"))).toBe(1)
  })

  siteTest("is in the headless route", function* () {
    yield* save("/a/*", "/b/:splat", 307)
    yield* save("/c", null, 410)
    yield* save("/d", "/")
    expect((yield* visit("/api/redirects")).json.redirects).toEqual([
      { from: "/a/*", to: "/b/:splat", status: 307 },
      { from: "/c", to: null, status: 410 },
      { from: "/d", to: "/", status: 301 },
    ])
  })
})

siteTest("the visitor's query is passed on, less what the target sets", function* () {
  yield* save("/shop", "https://shop.example/?ref=site#top")
  yield* save("/a", "/b#part")
  yield* save("/b", "/c?x=1")
  yield* save("/mail", "mailto:a@example.org")
  expect(yield* answers("/shop?utm=a%20b&ref=other&flag", "/a?y=2", "/mail?body=x")).toEqual([
    "301 https://shop.example/?ref=site&utm=a%20b&flag#top",
    "301 /c?x=1&y=2#part",
    "301 mailto:a@example.org",
  ])
})

siteTest("a loop that came by an import ends as not found", function* () {
  const { id, url } = yield* publishPost("Quince")
  yield* store({
    "/a/*": { url: "/b/:splat" },
    "/b/*": { url: "/a/:splat" },
    [`${url}?x=1`]: { url: "/old?x=1" },
    "/old": { document: id },
  })
  expect(yield* answers("/a/1", `${url}?x=1`, "/old")).toEqual(["404", "404", `301 ${url}`])
})

siteTest("so does a loop of any length, and a long chain is one hop", function* () {
  const ring = (name, length, end = `/${name}0`) =>
    Array.from({ length }, (_, n) => [`/${name}${n}`, { url: n + 1 < length ? `/${name}${n + 1}` : end }])
  yield* store(Object.fromEntries([...ring("a", 10), ...ring("b", 20), ...ring("c", 75), ...ring("d", 20, "/")]))
  expect(yield* answers("/a0", "/b3", "/c9", "/d0")).toEqual(["404", "404", "404", "301 /"])
})

siteTest("a redirect costs one round trip, and one more to look at a path that it leads to", function* () {
  const { url } = yield* publishPost("Quince")
  yield* save("/out/*", "https://b.example/:splat", 302)
  yield* save("/doc/*", url)
  yield* save("/gone/*", null, 410)
  yield* save("/in/*", "/posts/:splat")
  yield* visit("/nothing")
  const paths = [url, "/nothing", "/out/a", "/doc/a", "/gone/a", "/in/quince"]
  expect(yield* Effect.forEach(paths, (path) => roundTrips(visit(path)))).toEqual([1, 1, 1, 1, 1, 2])
})

const importCsv = (body, query = "") =>
  visit(`/api/admin/redirects/csv${query}`, {
    method: "POST",
    headers: { authorization: `Bearer ${adminToken}`, "content-type": "text/csv" },
    body,
  })
const exportCsv = (query = "") => send("GET", `/redirects/csv${query}`)
const rows = Effect.map(exportCsv(), ({ text }) => text.split("\r\n").slice(1, -1))
const versions = Effect.map(admin("GET", "/redirects"), ({ redirects }) => redirects.map(({ version }) => version))

siteTest("a rewind takes back an import, and a backup brings every kind to a new site", function* () {
  const { url } = yield* publishPost("Quince")
  yield* importCsv(`/a/*,/posts/:splat,302\n/b,,410\n/c,${url},307`)
  const look = answers("/a/quince", "/b", "/c", "/d")
  const before = [`302 ${url}`, "410", `307 ${url}`, "404"]
  const [archive, to] = [yield* backUp, yield* moment]
  yield* importCsv("/a/*,,410\n/b,/\n/d,/")
  expect(yield* look).toEqual(["410", "301 /", `307 ${url}`, "301 /"])
  yield* rewind({ to })
  expect(yield* look).toEqual(before)
  yield* onNewSite(function* () {
    yield* restore(archive)
    expect(yield* look).toEqual(before)
  })
})

siteTest("a redirect for several parameters still answers when a campaign adds its own", function* () {
  yield* save("/index.php?cat=2&id=3", "/new")
  yield* save("/index.php?cat=2", "/list")
  expect(yield* answers("/index.php?cat=2&id=3&utm_source=a&fbclid=b", "/index.php?cat=2&id=4")).toEqual([
    "301 /new?utm_source=a&fbclid=b",
    "301 /list?id=4",
  ])
})

describe("in a release", () => {
  siteTest("they wait, go live with it and are undone with it", function* () {
    const release = yield* releaseOf([])
    const query = `?release=${release}`
    yield* save("/a/*", "/b/:splat", 302, query)
    expect((yield* importCsv("/c,,410\n/d,/", query)).json.added).toBe(2)
    expect((yield* exportCsv(query)).text).toContain("/c,,410")
    const { url } = yield* admin("POST", `/releases/${release}/preview-links`, {})
    const base = new URL(url, origin).pathname.replace(/\/$/, "")
    expect(yield* answers(`${base}/a/1?q=2`, `${base}/c`)).toEqual([`302 ${base}/b/1?q=2`, "410"])
    expect(yield* answers("/a/1", "/c")).toEqual(["404", "404"])
    yield* actOn(release, "publish")
    expect(yield* answers("/a/1", "/c")).toEqual(["302 /b/1", "410"])
    yield* actOn(release, "undo")
    expect(yield* answers("/a/1", "/c")).toEqual(["404", "404"])
  })

  siteTest("a loop with a wildcard that was made meanwhile holds it back", function* () {
    const release = yield* releaseOf([])
    yield* save("/a/*", "/b/:splat", 301, `?release=${release}`)
    yield* save("/b/*", "/a/:splat")
    expect(yield* problemsOf(release)).toEqual(["/a/*: loop"])
  })

  siteTest("a file takes a few round trips, and one that is too long for a release is refused as such", function* () {
    const query = `?release=${yield* releaseOf([])}`
    const file = (length, name) => Array.from({ length }, (_, n) => `/${name}${n},/`).join("\n")
    expect(yield* roundTrips(importCsv(file(1500, "a"), query))).toBeLessThan(25)
    expect((yield* importCsv(file(600, "b"), query)).json.message).toMatch(/2,?000/)
  })
})

describe("CSV", () => {
  const clean = ["/a,/b,301", "/blog/*,https://b.example/:splat,302", "/café,,410"]

  for (const [name, file] of Object.entries({
    "as Pawl writes it": `\uFEFFfrom,to,status\r\n${clean.join("\r\n")}\r\n`,
    "as Unicode text from Excel": Buffer.from(`\uFEFF${clean.join("\r\n").replaceAll(",", "\t")}`, "utf16le"),
    "without a header": clean.join("\n"),
    "with semicolons, a title, empty rows and words":
      "Our redirects;;\n\nOld URL; New URL; Type\n/a/ ; /b ;\n;;\n/blog/*;https://b.example/:splat;Temporary\n/caf%C3%A9;;gone",
    "with tabs, full URLs, other columns and a repeated row": `Notes\tTarget\tSource\tCode\n"a, b\nc"\t${origin}/b\t${origin}/a\t301\n\tb\ta\t\n\thttps://b.example/:splat\t/blog/*\t302.0\n\t/\tcafé\t410`,
    "with a status that is no code":
      "source,target,regex,code,type,status\n/a,/b,0,301,url,active\n/blog/*,https://b.example/:splat,0,302,url,active\n/café,,0,410,error,active",
  })) {
    siteTest(`is read ${name}`, function* () {
      expect((yield* importCsv(file)).json).toEqual({ added: 3, changed: 0, unchanged: 0 })
      expect(yield* rows).toEqual(clean)
    })
  }

  for (const [name, file] of Object.entries({
    Redirection: [
      "source,target,regex,code,type,hits,title,status",
      '"^/a/?$","/b",1,301,"url",4,"","active"',
      String.raw`"^\/blog\/(.*)$","https://b.example/$1",1,302,"url",0,"","active"`,
      '"/café/","/unknown",0,410,"error",0,"","active"',
      '"^/(x|y)","/b",1,301,"url",0,"","disabled"',
      '"/c","/c/",0,301,"url",0,"","active"',
    ],
    "Rank Math": [
      "id,source,matching,destination,type,category,status,ignore",
      `1,a/,exact,${origin}/b,301,,active,`,
      "2,blog/(.+),regex,https://b.example/$1,302,,active,",
      "3,café,exact,,410,,active,",
      "4,a,exact,/c,301,,inactive,",
      `5,c/,exact,${origin}/c,301,,active,`,
    ],
  })) {
    siteTest(`is read as ${name} exports it, with simple patterns and rows that ask for nothing`, function* () {
      expect((yield* importCsv(file.join("\n"))).json).toEqual({ added: 3, changed: 0, unchanged: 0, skipped: 2 })
      expect(yield* rows).toEqual(clean)
    })
  }

  siteTest("has a pattern read only if a redirect here can do the same", function* () {
    const read = (row) => importCsv(`from,to,matching\n${row}`)
    for (const from of ["^/a", "^/a.*", "^/a/(\\d+)$", "^/(.*)/amp$", "^/ab?$", "^/a$|^/b$", "^/(.*)/(.*)"])
      expect((yield* read(`${from},/z,regex`)).json.message, from).toMatch(/pattern/)
    for (const row of ["/a,/z,start", "/a/,/z,contains"]) expect((yield* read(row)).json.message).toMatch(/pattern/)
    expect((yield* read("/a,/unknown,0")).json.message).toMatch(/left out its target/)
    expect((yield* read("/a,/a,0")).json.message).toMatch(/loop/)
    yield* read("shop/,/z,start\n^/old\\.php$,/z,1\n/wiki/.*,/z,1")
    expect(yield* rows).toEqual(["/old.php,/z,301", "/shop/*,/z,301", "/wiki/*,/z,301"])
  })

  siteTest("changes nothing when it is imported again, or at once twice, or after an export", function* () {
    const { url } = yield* publishPost("Café")
    const draft = yield* createPost("Draft")
    const file = `/a,${encodeURI(url)}/\n/b,${draft.url}\n/?p=1,/later\n"/c,d","/e?f=""g"";=1",302`
    const replies = yield* Effect.all([importCsv(file), importCsv(file)], { concurrency: 2 })
    expect(replies.map(({ json }) => json.added).toSorted((a, b) => a - b)).toEqual([0, 4])
    yield* publishPost("Later", { path: "/later" })
    const before = yield* versions
    for (const again of [file, (yield* exportCsv()).bytes])
      expect((yield* importCsv(again)).json).toEqual({ added: 0, changed: 0, unchanged: 4 })
    expect(yield* versions).toEqual(before)
  })

  siteTest("replaces a redirect from the same address, but not in a dry run", function* () {
    yield* save("/a", "/b")
    yield* save("/kept", "/b")
    expect((yield* importCsv("/a,/c\n/b,/a", "?dryRun=true")).json).toEqual({ added: 1, changed: 1, unchanged: 0 })
    expect(yield* rows).toEqual(["/a,/b,301", "/kept,/b,301"])
    yield* importCsv("/a,/c\n/b,/a")
    expect(yield* answer("/kept")).toBe("301 /c")
  })

  siteTest("with a wrong row imports nothing, and names each row with its cause", function* () {
    const file = [
      "from,to,status,regex",
      "/ok,/",
      "/a,,301",
      "/b,/,404",
      "/ok/,/other",
      "/c,example.com/d",
      "/d(.*),/,301,1",
      "https://b.example/e,/",
      "/f,javascript:alert(1)",
      '/g,/,301,"open',
      "/h,/",
    ]
    const { status, json } = yield* importCsv(file.join("\n"))
    expect(status).toBe(400)
    expect(json.message.split("\n").slice(1)).toEqual(
      [
        /^Row 3: .*410/,
        /^Row 4: .*"404"/,
        /^Row 5: Row 2 has another/,
        /^Row 6: .*"example.com\/d"/,
        /^Row 7: .*pattern/,
        /^Row 8: .*b\.example/,
        /^Row 9: .*javascript/,
        /^Row 10: A quotation mark/,
      ].map((words) => expect.stringMatching(words)),
    )
    expect((yield* importCsv("/x,/y\n/y,/x")).json.message).toMatch(/Row 1: .*loop/)
    expect((yield* importCsv(Buffer.from("/café,/", "latin1"))).json.message).toMatch(/CSV UTF-8/)
    expect((yield* importCsv("")).json.message).toMatch(/columns "from"/)
    expect(yield* rows).toEqual([])
  })

  siteTest("has no cell that a spreadsheet would run, even one that splits at semicolons", function* () {
    yield* store({ "=1+1": { url: "/a;=cmd()" }, "/b;@c": { url: "/d;+1" } })
    expect(yield* rows).toEqual(["/b;%40c,/d;%2B1,301", "%3D1+1,/a;%3Dcmd(),301"])
  })

  siteTest(
    "of 20,000 rows is one commit and few round trips, and more are refused",
    function* () {
      const file = (length) => Array.from({ length }, (_, n) => `/old/${n},/new/${n}`).join("\n")
      expect((yield* importCsv(file(20_001))).status).toBe(413)
      expect(yield* roundTrips(importCsv(file(20_000)))).toBeLessThan(50)
      expect(new Set(yield* versions).size).toBe(1)
      expect(yield* rows).toHaveLength(20_000)
      expect((yield* importCsv(file(20_001))).json.added).toBe(1)
    },
    120_000,
  )

  siteTest("is closed to an author", function* () {
    const { ask } = yield* join("Ada", "author")
    expect((yield* ask("GET", "/api/admin/redirects/csv")).status).toBe(403)
  })
})

/** What editors, visitors and operators do to a simulated site. Each checks the answers that it gets. */
import { expect } from "vitest"
import { adminToken, send, visit } from "../../support/site.ts"
import { queryPaths } from "./queryRules.ts"
import { wouldHideRedirect } from "./rules.ts"
import { wordsIn } from "./witness.ts"
import { dayMs } from "./world.ts"

// Few, so that documents take each other's.
export const addresses = ["/a", "/b", "/c", "/d", "/e", "/f", "/g"]
export const listings = [
  "/",
  "/feed.xml",
  "/tags/jam",
  "/api/documents?collection=posts",
  "/api/search?q=end",
  "/search?q=end",
  "/api/search?q=hush",
  ...queryPaths,
]

export const asking =
  ({ world, witness, tally, promised }) =>
  async (method, path, body, token) => {
    const { reply, states } = await witness.during(() => world.begin(send(method, path, body, token)))
    expect(reply.status === 503 || reply.status < 500, `${method} ${path}: ${reply.text} ${world.log.at(-1)}`).toBe(
      true,
    )
    tally.add(`answer: ${reply.status}`)
    if (reply.status === 202) promised.push(reply.json.runId)
    return { ...reply, states }
  }

export const uploadPicture = visit("/api/admin/media?name=dough.svg", {
  method: "POST",
  headers: { authorization: `Bearer ${adminToken}` },
  body: '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>',
})

export const editorOf = (simulation) => {
  const { world, witness, chance, tally } = simulation
  const ask = asking(simulation)
  const anyOf = (type) => chance.pick(world.rows("SELECT id FROM entities WHERE type = ? ORDER BY id", type))?.id
  const document = () => anyOf("document")

  const write = async (method, path, more) => {
    const number = ++simulation.saves
    const word = `w${number}w`
    const [{ type } = {}] = world.rows(`SELECT value ->> 'type' AS type FROM entities, json_each(state, '$.fields')
                                        WHERE entities.id = 'posts' AND value ->> 'name' = 'price'`)
    const fields = {
      title: word,
      summary: `hush s${number}s`,
      // One in ten spills to the bucket.
      body: `${word} <!-- ${"x".repeat(chance.oneIn(10) ? 66_000 : 0)} --> end of ${word}`,
      ...(type && { price: type === "number" ? number : String(number) }),
      image: (chance.oneIn(2) && anyOf("media")) || null,
    }
    const placed = chance.oneIn(3) && {
      path: chance.pick(addresses),
      parent: document() ?? null,
      tags: [chance.pick(["jam", "tea"])],
    }
    const { status } = await ask(method, path, { fields, ...placed, ...more })
    if (status < 300) expect(witness.drafted, "an acknowledged save was never stored").toContain(word)
  }

  // Chance alone seldom brings a visitor between a change and the replica's catching up with it.
  const lookAsVisitor = () => simulation.replication && visitorOf(simulation)("/feed.xml")

  const publish = async () => {
    // Chance alone seldom has an author publish a draft that lies over a redirect.
    const [overRedirect] =
      world.rows(`SELECT d.id FROM documents d JOIN entities e ON e.type = 'redirect' AND e.id = d.path
                                       WHERE d.status = 'draft' ORDER BY d.id`)
    const token = chance.oneIn(overRedirect ? 2 : 3) ? simulation.authorsToken : undefined
    const id = (token && overRedirect?.id) || document()
    witness.publishesInFlight.push(id)
    const { status, states, json } = await ask("POST", `/documents/${id}/publish`, undefined, token)
    witness.publishesInFlight.splice(witness.publishesInFlight.indexOf(id), 1)
    if (status === 202)
      expect(
        states.some(({ live }) => live.some((it) => it.id === id)),
        "not published",
      ).toBe(true)
    if (status === 403) tally.add("branch: an author was kept off an address")
    const hidesRedirect = (moment) => {
      const path = moment.documents?.find((it) => it.id === id)?.draft.path
      return path !== undefined && wouldHideRedirect(moment, id, path)
    }
    const before = states.slice(
      0,
      states.findIndex(({ runId }) => runId === json?.runId),
    )
    if (status === 202 && token) expect(before.every(hidesRedirect), "an author hid a redirect").toBe(false)
    await lookAsVisitor()
  }

  const unpublish = async () => {
    const id = document()
    const { status, states } = await ask("POST", `/documents/${id}/unpublish`)
    if (status === 202)
      expect(
        states.some(({ live }) => live.every((it) => it.id !== id)),
        "still published",
      ).toBe(true)
    await lookAsVisitor()
  }

  /** A link shows the words that the draft had when it was made, and none once it has been seen to end. */
  const links = []
  const share = async () => {
    const id = document()
    const { status, json, states } = await ask("POST", `/documents/${id}/preview-links`)
    const words = states.flatMap(({ documents = [] }) => documents.find((it) => it.id === id)?.draftTitle ?? [])
    if (status < 300) links.push({ url: json.url, words })
  }
  const followLink = async () => {
    const link = chance.pick(links)
    if (link === undefined) return share()
    const { hasEnded } = link
    const { status, text } = await world.begin(visit(link.url))
    if (status === 404) link.hasEnded = true
    if (status !== 200) return
    tally.add("branch: a preview link was followed")
    expect(hasEnded, "a preview link came back").toBeUndefined()
    expect(link.words, "a preview link shows other words").toContain(/end of (w\d+w)/.exec(text)[1])
  }

  const erase = async () => {
    const id = document()
    await ask("DELETE", `/documents/${id}`)
    const { status, states } = await ask("DELETE", `/documents/${id}/versions`)
    if (status !== 204 || states.some(({ epoch, closed }) => closed !== null || epoch !== states[0].epoch)) return
    tally.add("branch: a document was erased")
    expect(world.rows("SELECT title FROM contents WHERE document_id = ?", id)).toEqual([])
  }

  const create = () => write("POST", "/documents", { collection: "posts", path: chance.pick(addresses) })
  const save = () => write("PATCH", `/documents/${document()}`, { autosave: chance.oneIn(2) })
  const soon = () => new Date(world.clock.now() + chance.pick([-1000, 300, 3000, 2 * dayMs])).toISOString()
  const acts = [
    ...[create, save, save, publish, publish].flatMap((act) => [act, act]),
    unpublish,
    () => ask("POST", `/documents/${document()}/schedule`, { at: soon() }),
    () => ask("POST", `/documents/${document()}/schedule`, { at: soon() }),
    () => ask("DELETE", `/documents/${document()}${chance.pick(["", "/schedule"])}`),
    () => ask("POST", `/documents/${document()}/${chance.pick(["recover", "erase"])}`),
    () => world.begin(uploadPicture),
    () => ask("DELETE", `/media/${anyOf("media")}`),
    () => ask("PUT", "/redirects", { from: chance.pick(addresses), to: "https://elsewhere.example/" }),
    () => ask("DELETE", `/terms/${anyOf("term")}`),
    share,
    followLink,
    () => (chance.oneIn(2) ? erase() : followLink()),
  ]
  return Object.assign(() => chance.pick(acts)(), { create, publish })
}

export const visitorOf =
  ({ world, witness, chance, tally }) =>
  async (wanted) => {
    const files = world.rows("SELECT id FROM entities WHERE type = 'media' ORDER BY id")
    const file = !wanted && chance.oneIn(4) && chance.pick(files)
    const path = wanted ?? (file ? `/media/${file.id}/dough.svg` : chance.pick([...addresses, ...listings]))
    const { reply, states, present, fromReplica } = await witness.during(() => world.begin(visit(path)))
    if (file) {
      tally.add(`branch: a file was answered with ${reply.status}`)
      return witness.expectFileFitToSee(file.id, reply, states)
    }
    witness.expectFitToSee(path, reply, states)
    tally.add(`visit: ${reply.status}`)
    if (present.length > 1 && wordsIn(reply.text).length > 0) tally.add("branch: a page was served across a commit")
    const liveWords = present.flatMap(({ live }) => live.map(({ liveTitle }) => liveTitle))
    if (fromReplica && wordsIn(reply.text).some((word) => !liveWords.includes(word)))
      tally.add("branch: a replica showed what was no longer live")
  }

export const operatorOf = (simulation) => {
  const { world, chance } = simulation
  const ask = asking(simulation)
  const anyRow = (sql) => chance.pick(world.rows(sql))?.value
  const rewind = () => {
    const toCommit = anyRow("SELECT no AS value FROM commits WHERE no > 3") ?? 3
    const run = anyRow("SELECT DISTINCT run_id AS value FROM commits WHERE run_id IS NOT NULL")
    const beforeRelease = anyRow("SELECT commit_no - 1 AS value FROM entity_versions WHERE type = 'release'")
    const toCommits = [{ toCommit }, { toCommit, collection: "posts" }, { toCommit, dryRun: true }]
    return ask(
      "POST",
      "/rewind",
      chance.pick([...toCommits, { toCommit: beforeRelease ?? toCommit }, { run }, { run }]),
    )
  }
  const restore = () => {
    const backup = anyRow("SELECT id AS value FROM backups WHERE verified_at ORDER BY 1")
    return backup
      ? ask("POST", "/restore/replace", { source: { backup }, confirm: "replace" })
      : ask("POST", "/backups")
  }
  const turnPrivacy = () => {
    const posts = anyRow("SELECT state AS value FROM entities WHERE type = 'collection' AND id = 'posts'")
    // A restore empties the site before it fills it.
    if (posts === undefined) return ask("POST", "/backups")
    const { fields } = JSON.parse(posts)
    const turned = fields.map(({ name, type, private: was }) => ({ name, type, private: name === "summary" && !was }))
    return ask("PATCH", "/collections/posts", { fields: turned })
  }
  const acts = [
    rewind,
    rewind,
    turnPrivacy,
    restore,
    () => ask("POST", "/backups"),
    () => ask("POST", "/collections/posts/fields/price/migrate", { to: chance.pick(["number", "text"]) }),
    () => ask("POST", chance.pick(["/prune", "/prune", "/sweep", "/search/rebuild"])),
  ]
  return () => chance.pick(acts)()
}

/**
 * Sleeping instances and backups outlive deploys. `fixtures/<version>` holds what that release left behind, and every
 * later one must go on from it. `npm run keep-fixtures` adds to `fixtures/unreleased`.
 */
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { describe, expect, test } from "vitest"
import { unobserved } from "../../../src/layers/memory/Seam.ts"
import { listAll } from "../../../src/programs/site/backup/bucket.ts"
import { workflows } from "../../../src/programs/site/workflows.ts"
import { Blobs } from "../../../src/services/platform/Blobs.ts"
import { StepEngine } from "../../../src/services/platform/StepEngine.ts"
import { asked, install, pluginFiles, trustedSigner } from "../../packages/support.ts"
import { backUp, furnish, query, restore } from "../../support/backup.ts"
import { unreleased } from "../../support/fixtures.ts"
import { join as joinAs } from "../../support/people.ts"
import { found } from "../../support/publishing.ts"
import { admin, siteTest, visit } from "../../support/site.ts"
import { scenarios } from "./scenarios.ts"
import { expectSettled } from "./soundness.ts"
import { makeWorld } from "./world.ts"

const fixtures = join(import.meta.dirname, "fixtures")
const kept = (pattern) => globSync(pattern, { cwd: fixtures }).toSorted()
const read = (path) => readFileSync(join(fixtures, path))
const migrations = readdirSync("migrations").toSorted()
const livePages = "SELECT path, title FROM live_documents ORDER BY path"

const bucket = Stream.runCollect(
  Stream.mapEffect(
    listAll(""),
    Effect.fnUntraced(function* ({ key }) {
      const { bytes, metadata } = yield* (yield* Blobs).get(key)
      return { key, metadata, base64: Buffer.from(yield* bytes).toString("base64") }
    }),
  ),
)

/** All that outlives a deploy, at each call to D1 that the run makes. */
const momentsOf = async ({ arrange }) => {
  await using world = await makeWorld()
  const [path, body] = await world.look(arrange)
  world.ringAlarm()
  await world.clock.advanceTo(world.clock.now() + 2000)
  const moments = []
  world.inject(async ({ target }) => {
    if (target !== "database") return
    const instances = [...world.engine.instances]
      .filter(([, { status }]) => status === "running")
      .map(([id]) => world.engine.save(id))
    const database = Buffer.from(world.sqlite.serialize()).toString("base64")
    moments.push({ now: world.clock.now(), instances, database, blobs: await world.begin(unobserved(bucket)) })
  })
  const { runId } = await world.run(admin("POST", path, body))
  await world.until(() => world.rows("SELECT 1 FROM runs WHERE id = ? AND status = 'complete'", runId).length > 0)
  const own = moments.filter(({ instances }) => instances.some(({ payload }) => payload.runId === runId))
  return { runId, live: world.rows(livePages), moments: [own[Math.floor(own.length / 2)], own.at(-1)] }
}

describe.runIf(process.env.KEEP_FIXTURES)("keeping", () => {
  const pathOf = (name) => join(fixtures, unreleased, name.replaceAll(" ", "-"))
  const keep = (name, content) => {
    mkdirSync(join(fixtures, unreleased), { recursive: true })
    writeFileSync(pathOf(name), Buffer.isBuffer(content) ? content : `${JSON.stringify(content, null, 1)}\n`, {
      flag: "wx",
    })
  }

  test.for(scenarios)("$name", async (scenario, { skip }) => {
    skip(existsSync(pathOf(`${scenario.name}.journal.json`)))
    const { moments, ...outcome } = await momentsOf(scenario)
    const storage = JSON.stringify(moments.map(({ database, blobs }) => ({ database, blobs })))
    keep(
      `${scenario.name}.storage.br`,
      brotliCompressSync(storage, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
    )
    keep(`${scenario.name}.journal.json`, {
      ...outcome,
      migrations,
      moments: moments.map(({ now, instances }) => ({ now, instances })),
    })
  })

  siteTest("a backup", function* () {
    if (existsSync(pathOf("site.tar.gz"))) return
    yield* furnish
    yield* joinAs("Ada", "editor")
    yield* install(yield* trustedSigner, pluginFiles(), { grant: asked })
    keep("site.tar.gz", yield* backUp)
    keep("site.json", {
      live: yield* query(livePages),
      entities: yield* query("SELECT type, id FROM entities ORDER BY 1, 2"),
    })
  })
})

/** Gives the names of the steps that the run's body asks for. */
const deploy = Effect.fnUntraced(function* ({ engine }, runId, { blobs, instances }) {
  // The saved site has used the first of the seeded ids.
  yield* (yield* SecureRandom).randomBytes(65_536)
  for (const { key, base64, metadata } of blobs) yield* (yield* Blobs).put(key, Buffer.from(base64, "base64"), metadata)
  const names = []
  const watched = (steps) => ({ ...steps, do: (name, ...rest) => (names.push(name), steps.do(name, ...rest)) })
  yield* engine.register(
    workflows.map((workflow) => ({
      ...workflow,
      execute: (payload) =>
        Effect.updateService(workflow.execute(payload), StepEngine, payload.runId === runId ? watched : (same) => same),
    })),
  )
  for (const instance of instances) yield* engine.load(instance)
  return names
})

/** Puts a kept moment in the world, migrates it, and lets all that was under way go on. */
const upgrade = async (world, path, index) => {
  const { runId, moments, migrations: applied } = JSON.parse(String(read(path)))
  const moment = {
    ...moments[index],
    ...JSON.parse(String(brotliDecompressSync(read(path.replace("journal.json", "storage.br")))))[index],
  }
  // What stands in for D1 would refuse this.
  world.sqlite.setAuthorizer(null)
  world.sqlite.deserialize(Buffer.from(moment.database, "base64"))
  for (const name of migrations.filter((name) => !applied.includes(name)))
    world.sqlite.exec(readFileSync(join("migrations", name), "utf8"))
  await world.clock.advanceTo(moment.now)
  const names = await world.look(deploy(world, runId, moment))
  await world.settle()
  return { moment, names }
}

describe.each(kept("*/*.journal.json"))("%s", (path) => {
  const { runId, live } = JSON.parse(String(read(path)))

  test.each(["halfway", "at its end"].map((when, index) => [when, index]))("goes on from %s", async (_, index) => {
    await using world = await makeWorld()
    const { moment, names } = await upgrade(world, path, index)
    const { journal } = moment.instances.find(({ payload }) => payload.runId === runId)
    expect(names).toEqual(expect.arrayContaining(Object.keys(journal.steps).map((key) => key.replace(/ #\d+$/, ""))))
    expect(await world.look(admin("GET", `/runs/${runId}`))).toMatchObject({
      status: "complete",
      skipped: null,
      instanceId: `${runId}-1`,
    })
    expect([...world.engine.instances.values()].filter(({ status }) => status === "errored")).toEqual([])
    expect(world.rows(livePages)).toEqual(live)
    await expectSettled(world)
  })
})

// The post says "Revised." and has the tag "Pies". 0.1.0 had indexed it, without stems or tags, before this moment.
test("a site of 0.1.0 finds a word by its stem once it is upgraded", async () => {
  await using world = await makeWorld()
  await upgrade(world, "0.1.0/publish.journal.json", 1)
  const hits = await world.look(Effect.forEach(["revising", "pies", "revisit"], found))
  expect(hits).toEqual([["/posts/flan"], ["/posts/flan"], []])
})

for (const path of kept("*/site.tar.gz")) {
  siteTest(`${path} restores`, function* () {
    const { live, entities } = JSON.parse(String(read(path.replace("tar.gz", "json"))))
    expect(yield* restore(read(path))).toMatchObject({ missingFiles: [] })
    expect(yield* query("SELECT type, id FROM entities ORDER BY 1, 2")).toEqual(entities)
    expect(yield* query(livePages)).toEqual(live)
    for (const page of live) expect((yield* visit(page.path)).status).toBe(200)
    expect(yield* found("buttered")).toEqual(["/posts/long"])
    expect((yield* admin("GET", "/people")).people).toMatchObject([{ name: "Ada" }])
  })
}

test("each scenario has a journal", () => {
  const names = kept("*/*.journal.json").map((path) => basename(path, ".journal.json").replaceAll("-", " "))
  expect(new Set(names), "Run: npm run keep-fixtures").toEqual(new Set(scenarios.map(({ name }) => name)))
})

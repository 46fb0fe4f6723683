import * as Effect from "effect/Effect"
import { expect, onTestFinished, test } from "vitest"
import { makeInstances } from "../../src/layers/cloudflare/Instances.ts"
import { ReadReplica } from "../../src/layers/memory/Database.ts"
import { Purges } from "../../src/layers/memory/site/EdgeCache.ts"
import { PluginBehaviour } from "../../src/layers/memory/site/Sandbox.ts"
import { checkPlatform } from "../../src/programs/site/workflows/checkPlatform/checkPlatform.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { EngineUnavailable, Instances } from "../../src/services/platform/Instances.ts"
import { EngineSignal, StepEngine } from "../../src/services/platform/StepEngine.ts"
import { StorageError } from "../../src/services/platform/StorageError.ts"
import { EdgeCache, PurgeRefused } from "../../src/services/site/public/EdgeCache.ts"
import { dayMs, hourMs, makeWorld } from "../faults/site/world.ts"
import { admin, adminToken, createPost, origin, visit } from "../support/site.ts"
import { checksOf, failures, losingReplies, statuses, within } from "./support.ts"

/** The site behind an edge cache, with plugins that are held to their limit. Each part can be made to misbehave. */
const deployed = async () => {
  const world = await makeWorld()
  onTestFinished(() => world[Symbol.asyncDispose]())
  const [purges, plugins] = await world.begin(Effect.all([Purges, PluginBehaviour]))
  plugins.answer = ({ call }) => (call.event.rounds > 1 ? { error: "Worker exceeded CPU time limit." } : {})

  const edge = { isOn: true, heedsPurges: true, kept: new Map() }
  const isPurged = ({ at, tags }) =>
    purges.some((purge) => purge.at >= at && (purge.tags?.some((tag) => tags.includes(tag)) ?? true))
  const fetch = async (request) => {
    const kept = edge.kept.get(request.url)
    if (kept && world.clock.now() < kept.at + 60_000 && !(edge.heedsPurges && isPurged(kept))) {
      return new Response(kept.text, { headers: { "cf-cache-status": "HIT" } })
    }
    const { method, headers } = request
    const {
      status,
      text,
      headers: sent,
    } = await world.begin(visit(request.url.slice(origin.length), { method, headers }))
    if (edge.isOn && sent.has("cache-tag") && !headers.has("authorization")) {
      edge.kept.set(request.url, { at: world.clock.now() + 1, tags: sent.get("cache-tag").split(","), text })
      sent.set("cf-cache-status", "MISS")
    }
    return new Response(text, { status, headers: sent })
  }

  const passSecond = () => (world.ringAlarm(), world.clock.advanceTo(world.clock.now() + 1000))
  const program = (options) => checksOf("site", { url: origin, token: adminToken, fetch, ...options })
  await world.settle()
  return {
    ...world,
    edge,
    fetch,
    plugins,
    purges,
    program,
    passSecond,
    check: (options) => within(5, world.begin(program(options)), passSecond),
    /** Changes a service for the check's Workflow alone. */
    misbehave: (service, changes) =>
      world.begin(
        world.engine.register([
          {
            ...checkPlatform,
            execute: (payload) =>
              Effect.updateService(checkPlatform.execute(payload), service, (real) => ({ ...real, ...changes(real) })),
          },
        ]),
      ),
  }
}

const traces = async ({ rows, look }) => ({
  commits: rows("SELECT count(*) AS count FROM commits"),
  stamps: rows("SELECT * FROM stamps"),
  home: (await look(visit("/"))).text,
  scratch: (await look(Blobs.use(({ list }) => list("scratch/")))).blobs,
  health: (await look(admin("GET", "/health"))).checks,
})

const checkRuns = ({ rows }) => rows("SELECT status FROM runs WHERE workflow = 'CheckPlatform'")

test("a sound site passes, also when it replays each step, and is left as it was", async () => {
  const site = await deployed()
  await site.run(Effect.flatMap(createPost("Quince"), ({ id }) => admin("POST", `/documents/${id}/publish`, {})))
  await site.until(() => false, dayMs + hourMs)
  await site.begin(site.engine.replayEveryStep)
  const before = await traces(site)
  const { "D1 replication": replication, ...others } = statuses(await site.check())
  expect([replication, new Set(Object.values(others)), Object.keys(others).length]).toEqual([
    "not-applicable",
    new Set(["ok"]),
    13,
  ])
  expect(await traces(site)).toEqual(before)
})

test("two checks at once share one run, and keep to the rate of purges", async () => {
  const site = await deployed()
  const both = Effect.all([site.program(), Effect.delay(site.program(), "3 seconds")], { concurrency: 2 })
  expect((await within(2, site.begin(both), site.passSecond)).map(failures)).toEqual([{}, {}])
  expect(checkRuns(site)).toEqual([{ status: "complete" }])
})

test("a check that is stopped leaves nothing, and the next one passes", async () => {
  const site = await deployed()
  const before = await traces(site)
  await site.run(Effect.timeoutOption(site.program(), "1500 millis"))
  await site.settle()
  expect([checkRuns(site), await traces(site)]).toEqual([[{ status: "complete" }], before])
  const purges = site.purges.length
  await site.settle()
  expect(site.purges.length).toBe(purges)
  expect(failures(await site.check())).toEqual({})
})

test.each(["cut off", "silent"])("a reply that is %s fails no check", async (how) => {
  const site = await deployed()
  expect(failures(await site.check({ fetch: losingReplies(site.fetch, how) }))).toEqual({})
})

test("a start whose reply is lost makes one run", async () => {
  const site = await deployed()
  await site.check({ fetch: losingReplies(site.fetch, "cut off") })
  expect(checkRuns(site)).toEqual([{ status: "complete" }])
})

test("a search that is turned away is not blamed on the edge cache", async () => {
  const site = await deployed()
  const fetch = async (request) =>
    request.url.includes("/api/search") ? new Response("", { status: 403 }) : site.fetch(request)
  expect(failures(await site.check({ fetch }))).toEqual({ purge: expect.stringContaining("status 403") })
})

test("the quick part starts no run and asks for no purge", async () => {
  const site = await deployed()
  const purges = site.purges.length
  expect(failures(await site.check({ quick: true }))).toEqual({})
  await site.settle()
  expect([checkRuns(site), site.purges.length]).toEqual([[], purges])
})

/** Pawl's real matching of errors, over a binding that has other words for them. */
const reworded = makeInstances((_, use) => {
  const refuse = () => Promise.reject(new Error("E4711: no"))
  return Effect.tryPromise({
    try: () => use({ create: refuse, get: refuse }),
    catch: (cause) => new EngineUnavailable({ cause }),
  })
})

const pings = (site, rule) => {
  let count = 0
  site.inject(({ detail }) => (detail.includes("AS probe") ? rule(detail, ++count) : undefined))
}

test.each([
  ["an edge that is off", (site) => (site.edge.isOn = false), { purge: expect.stringContaining("keeps no reply") }],
  [
    "an edge that ignores purges",
    (site) => (site.edge.heedsPurges = false),
    { purge: expect.stringContaining("still had") },
  ],
  [
    "a purge that is refused",
    (site) =>
      site.begin(Effect.map(EdgeCache, (edge) => (edge.purge = () => new PurgeRefused({ reason: "Throttled" })))),
    { purge: expect.stringContaining("Throttled") },
  ],
  [
    "a timeout in other words",
    (site) =>
      site.misbehave(StepEngine, (real) => ({
        do: (...step) => Effect.mapError(real.do(...step), () => new EngineSignal({ cause: new Error("Too slow") })),
      })),
    { "timed-out step": expect.stringContaining("Too slow") },
  ],
  [
    "a timeout that does not come",
    (site) =>
      site.misbehave(StepEngine, (real) => ({
        do: (name, settings, attempt) => real.do(name, { ...settings, timeoutMs: 60_000 }, attempt),
      })),
    { "timed-out step": "A step ran past its timeout." },
  ],
  [
    "a sleep that ends late",
    (site) => site.misbehave(StepEngine, (real) => ({ sleep: (name, ms) => real.sleep(name, ms + 70_000) })),
    { workflow: expect.stringContaining("after 90 s") },
  ],
  [
    "a sleep that ends at once",
    (site) => site.misbehave(StepEngine, () => ({ sleep: () => Effect.void })),
    { workflow: expect.stringContaining("after 0 s") },
  ],
  [
    "an instance that dies in its sleep",
    (site) => site.misbehave(StepEngine, () => ({ sleep: () => new EngineSignal({ cause: new Error("Gone") }) })),
    { workflow: 'Its instance died at the step "sleep".' },
  ],
  [
    "an engine that starts nothing",
    (site) => site.begin(Effect.map(Instances, (real) => (real.create = () => Effect.succeed("full")))),
    { workflow: "Its run is queued before its first step." },
  ],
  [
    "an engine with other words for its refusals",
    (site) => site.misbehave(Instances, () => reworded),
    { "duplicate instance": expect.stringContaining("E4711"), "unknown instance": expect.stringContaining("E4711") },
  ],
  [
    "an engine that takes an id twice",
    (site) => site.misbehave(Instances, () => ({ create: () => Effect.succeed("created") })),
    { "duplicate instance": "An id was taken twice." },
  ],
  [
    "a busy key in other words",
    (site) =>
      site.misbehave(Blobs, ({ put }) => ({
        put: (...blob) => Effect.mapError(put(...blob), () => new StorageError({ store: "blobs", cause: "Slow down" })),
      })),
    { "busy key": expect.stringContaining("Slow down") },
  ],
  [
    "a limit on queries that spans steps",
    (site) => pings(site, (_, count) => (count > 1000 ? "fail" : undefined)),
    { "D1 queries": expect.stringContaining("Injected") },
  ],
  [
    "a batch that counts each statement",
    (site) => pings(site, (detail) => (detail.split(";").length > 1000 ? "fail" : undefined)),
    { "D1 batch": expect.stringContaining("Injected") },
  ],
  [
    "a far database with no replica",
    (site) => pings(site, () => site.clock.sleep(150)),
    {
      "D1 distance": expect.stringContaining("150 ms away"),
      "D1 replication": expect.stringContaining("read the primary"),
    },
  ],
  [
    "a plugin that may compute to its end",
    (site) => (site.plugins.answer = () => ({})),
    { "plugin CPU limit": expect.stringContaining("longer than its 1 s") },
  ],
  [
    "a plugin that only the wall clock stops",
    (site) => (site.plugins.answer = ({ call }) => (call.event.rounds > 1 ? new Promise(() => {}) : {})),
    { "plugin CPU limit": expect.stringContaining("longer than its 1 s") },
  ],
  [
    "Dynamic Workers that do not load, with an error that quotes secrets",
    (site) => (site.plugins.answer = () => ({ error: `${origin}/x?k=1 refused ${adminToken}, ${"a1".repeat(20)}` })),
    { plugins: "A plugin that does nothing failed: [address] refused [secret], [secret]" },
  ],
])("%s fails its own check, and leaves no failed run", async (_, arrange, expected) => {
  const site = await deployed()
  await arrange(site)
  expect(failures(await site.check())).toEqual(expected)
  expect(site.rows("SELECT id FROM runs WHERE status = 'failed'")).toEqual([])
})

test("a replica passes, with the purge, until it falls behind", async () => {
  const site = await deployed()
  const replica = await site.begin(ReadReplica)
  replica.catchUp()
  await site.run(visit("/"))
  await site.settle()
  replica.catchUp()
  expect(statuses(await site.check())).toMatchObject({ "D1 replication": "ok", purge: "ok" })
  await site.settle()
  expect(failures(await site.check({ quick: true }))).toEqual({ "D1 replication": expect.stringContaining("behind") })
})

test("without Dynamic Workers, plugins are not applicable", async () => {
  const site = await deployed()
  site.plugins.available = false
  expect(statuses(await site.check())).toMatchObject({
    plugins: "not-applicable",
    "plugin CPU limit": "not-applicable",
  })
})

test("a nightly loop that did not wake by itself fails", async () => {
  const site = await deployed()
  const { loops } = await site.look(admin("GET", "/health"))
  await site.begin(site.engine.stop(loops[0].instanceId, "lost"))
  await site.clock.advanceTo(Date.parse(loops[0].nextWakeAt) + 5 * 60_000)
  await site.settle()
  expect(failures(await site.check({ quick: true }))).toEqual({
    "long sleeps": expect.stringMatching(/at most 3\d\d(\.\d)? s late/),
  })
})

test("a run that passed a limit fails, without its error", async () => {
  const site = await deployed()
  const { runId } = await site.run(admin("POST", "/backups", {}))
  await site.settle()
  site.rows(
    "UPDATE runs SET status = 'failed', error = ? WHERE id = ?",
    "A draft. Worker exceeded memory limit.",
    runId,
  )
  expect(failures(await site.check({ quick: true }))).toEqual({
    "memory and time": "A run of ExportBackup passed a limit.",
  })
})

import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Logger from "effect/Logger"
import * as TestClock from "effect/testing/TestClock"
import { KeeperWakes } from "../../src/layers/memory/Keeper.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { maxAttempts } from "../../src/programs/site/packages/events.ts"
import { backUp, onNewSite, query, restore, run } from "../support/backup.ts"
import { act, page, publishPost, settled } from "../support/publishing.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../support/site.ts"
import { head, rewind } from "../site/timeTravel/support.ts"
import * as Packages from "./support.ts"

const { answering, asked, deliver, deliverAfter, detailOf, install, pluginFiles, pluginsHealth, themeFiles } = Packages
const settings = { url: "https://hooks.example.org/T0KEN", token: "open-sesame" }

const withPlugin = Effect.fnUntraced(function* (grant = asked) {
  const signer = yield* Packages.trustedSigner
  yield* install(signer, pluginFiles(), { grant })
  yield* admin("PATCH", "/packages/echo", { settings })
  return signer
})

describe("a plugin", () => {
  siteTest("is given each event under its run's id, with what was granted and no more", function* () {
    yield* withPlugin()
    const calls = yield* answering(({ call }) => ({ memory: { seen: (call.memory?.seen ?? 0) + 1 } }))
    const { id, url } = yield* createPost("Sloe")
    ;(yield* KeeperWakes).clear()
    const published = yield* act(id, "publish")
    expect((yield* KeeperWakes).has("plugins")).toBe(true)
    yield* deliver
    const unpublished = yield* act(id, "unpublish")
    yield* deliver
    expect(calls).toMatchObject([
      {
        event: { id: published.id, type: "published", documentId: id, url, document: { title: "Sloe" } },
        hosts: ["api.example.org", "hooks.example.org"],
        settings,
        memory: {},
      },
      { event: { id: unpublished.id, type: "unpublished", url }, memory: { seen: 1 } },
    ])

    yield* admin("PATCH", "/packages/echo", { grant: {} })
    yield* act(id, "publish")
    yield* deliverAfter("1 day")
    expect(calls).toHaveLength(3)
    expect([calls[2].hosts, calls[2].memory, calls[2].event.document]).toEqual([[], undefined, undefined])
  })

  siteTest("hears of a scheduled publish, and of a move to the trash", function* () {
    yield* withPlugin()
    const calls = yield* answering()
    const { id } = yield* createPost("Sloe")
    yield* finish(yield* admin("POST", `/documents/${id}/schedule`, { at: "2027-01-05T09:00:00Z" }))
    yield* deliver
    yield* admin("DELETE", `/documents/${id}`)
    yield* Effect.andThen(settled, deliver)
    expect(calls.map(({ event }) => event.type)).toEqual(["published", "unpublished"])
  })

  siteTest("is given the same event again if its taking was not recorded", function* () {
    yield* withPlugin()
    const calls = yield* answering()
    yield* publishPost("Sloe")
    let failing = true
    yield* (yield* Seam).inject(() => (failing && calls.length === 1 ? "fail" : undefined))
    yield* Effect.flip(deliver)
    failing = false
    yield* deliverAfter("10 seconds")
    expect(calls.map(({ event }) => event)).toEqual([calls[0].event, calls[0].event])
  })

  siteTest("that throws spends a budget, shows on Health, and gives away no secret", function* () {
    yield* withPlugin()
    const leak = `No luck at ${settings.url} with ${settings.token}`
    const calls = yield* answering(() => ({ error: leak, logs: [leak] }))
    const logged = []
    const logging = Effect.provide(Logger.layer([Logger.make(({ message }) => logged.push(message))]))
    yield* publishPost("Sloe")
    yield* logging(Effect.andThen(deliver, deliver))
    expect(calls).toHaveLength(1)
    expect(yield* pluginsHealth).toMatchObject({
      status: "warning",
      detail: expect.stringContaining("<url> with <token>"),
    })

    for (let turn = 0; turn < maxAttempts + 2; turn++) yield* logging(deliverAfter("12 hours"))
    expect(calls).toHaveLength(maxAttempts)
    expect((yield* pluginsHealth).status).toBe("failing")
    const paths = ["/health", "/packages", "/runs", "/history?type=package&id=echo"]
    const shown = [logged, yield* query("SELECT * FROM entity_versions"), yield* query("SELECT * FROM runs")]
    for (const path of paths) shown.push(yield* admin("GET", path))
    expect(JSON.stringify(logged)).toContain("No luck")
    expect(JSON.stringify(shown)).not.toContain(settings.token)

    const mended = yield* answering()
    yield* admin("POST", "/packages/echo/events/retry")
    yield* deliver
    expect(mended.map(({ event }) => event.id)).toEqual([calls[0].event.id])
    expect((yield* pluginsHealth).status).toBe("ok")
  })

  siteTest("that hangs holds up neither a publish nor another plugin", function* () {
    yield* install(yield* withPlugin(), pluginFiles({ id: "quick", main: "quick.js" }, { "quick.js": "" }))
    const [hung, taken] = [Promise.withResolvers(), Promise.withResolvers()]
    yield* answering(({ main }) =>
      main === "echo.js" ? (hung.resolve(), new Promise(() => {})) : (taken.resolve(), {}),
    )
    const { id } = yield* publishPost("Sloe")
    const turn = yield* Effect.forkChild(deliver)
    yield* Effect.promise(() => Promise.all([hung.promise, taken.promise]))
    expect((yield* act(id, "unpublish")).status).toBe("complete")
    yield* TestClock.adjust("15 seconds")
    yield* Fiber.join(turn)
    expect((yield* pluginsHealth).detail).toMatch(/^echo is failing \(It did not finish in 15 seconds/)
  })

  siteTest("loses no more events than a person agreed to discard", function* () {
    yield* withPlugin()
    yield* publishPost("One")
    yield* publishPost("Two")
    expect((yield* send("DELETE", "/packages/echo/events?count=1")).json.message).toContain("there are 2 events")
    expect((yield* detailOf("echo")).events.waiting).toBe(2)
    yield* admin("DELETE", "/packages/echo/events?count=2")
    expect((yield* detailOf("echo")).events.waiting).toBe(0)
  })

  siteTest("waits for a setting that it needs, and hears nothing while disabled", function* () {
    const calls = yield* answering()
    yield* Packages.installFrom({ shipped: "webhooks" }, { grant: { capabilities: [], hosts: ["setting:url"] } })
    const { id } = yield* publishPost("Sloe")
    yield* deliver
    expect(yield* pluginsHealth).toMatchObject({
      status: "warning",
      detail: expect.stringContaining('setting "Address"'),
    })
    expect((yield* send("PATCH", "/packages/webhooks", { settings: { url: "http://a.example.org" } })).status).toBe(400)
    yield* admin("PATCH", "/packages/webhooks", { enabled: false, settings: { url: settings.url, secret: "s" } })
    yield* act(id, "unpublish")
    yield* deliver
    expect(calls).toEqual([])
    yield* admin("PATCH", "/packages/webhooks", { enabled: true })
    yield* deliver
    expect(calls.map(({ event }) => event.type)).toEqual(["published", "changed"])
  })
})

const kinds = ({ items }) => items.map(({ id, kind }) => `${id} ${kind}`)

describe("a rewind", () => {
  siteTest("raises `restored`, and brings back no grant or setting", function* () {
    yield* withPlugin()
    const calls = yield* answering()
    const toCommit = yield* head
    yield* admin("PATCH", "/packages/echo", { grant: {}, enabled: false, settings: { token: null } })
    const preview = yield* rewind({ toCommit, dryRun: true })
    expect(preview.warnings.items).toMatchObject([{ id: "echo", message: expect.stringContaining("now disabled") }])
    yield* rewind({ toCommit })
    yield* deliver
    expect(calls).toMatchObject([{ event: { type: "restored", by: "rewind" }, hosts: [] }])
    expect(calls[0].settings).toEqual({ url: settings.url })
  })

  siteTest("says that it brings back what was uninstalled or distrusted, and its code stays still", function* () {
    const signer = yield* withPlugin()
    yield* install(signer, themeFiles())
    yield* admin("POST", "/themes/plain/activate")
    const [calls, toCommit] = [yield* answering(), yield* head]
    yield* admin("DELETE", "/packages/echo")
    yield* admin("DELETE", `/package-keys/${signer.key}`)
    const { warnings } = yield* rewind({ toCommit, dryRun: true })
    expect(kinds(warnings)).toEqual(["echo plugin-back", "echo untrusted", "theme untrusted"])
    yield* rewind({ toCommit })
    expect((yield* admin("GET", "/package-keys")).keys).toEqual([])
    expect((yield* detailOf("echo")).paused).toMatch(/does not trust/)
    yield* admin("POST", "/package-keys", { key: signer.key, name: "Again" })
    yield* deliver
    expect(calls).toEqual([])
    expect(yield* detailOf("echo")).toMatchObject({
      paused: expect.stringMatching(/must be granted again/),
      pausedBy: { _tag: "NotGranted", plugin: "echo" },
      settings: {},
    })
  })

  siteTest("never leaves the active theme missing", function* () {
    const installed = yield* install(yield* Packages.trustedSigner, themeFiles())
    yield* admin("POST", "/themes/plain/activate")
    expect(kinds((yield* rewind({ run: installed.id })).conflicts)).toEqual(["plain in-use"])

    const toCommit = yield* head

    yield* admin("POST", "/themes/default/activate")
    yield* admin("DELETE", "/packages/plain")
    yield* query(`UPDATE commits SET actor = 'other' WHERE action = 'uninstall'`)
    expect(kinds((yield* rewind({ toCommit, person: "admin" })).conflicts)).toEqual(["theme no-theme"])
    yield* rewind({ toCommit })
    expect(yield* page("/")).toContain("<h1>Plain")
  })
})

describe("a restore", () => {
  siteTest("elsewhere draws the site in its theme, and runs no plugin unasked", function* () {
    const archive = yield* onNewSite(function* () {
      yield* install(yield* withPlugin(), themeFiles())
      yield* admin("POST", "/themes/plain/activate")
      return yield* backUp
    })
    const calls = yield* answering()
    expect(yield* restore(archive)).toMatchObject({ files: 2, missingFiles: [] })
    expect((yield* visit("/")).text).toContain("<h1>Plain")
    yield* deliver
    expect(calls).toEqual([])
    expect((yield* detailOf("echo")).settings).toEqual({})
    expect((yield* pluginsHealth).detail).toMatch(/echo is paused/)
  })

  siteTest("over the same site tells its plugins", function* () {
    yield* withPlugin()
    const calls = yield* answering()
    const { id } = yield* run("/backups")
    yield* run("/restore/replace", { source: { backup: id }, confirm: "replace" })
    yield* deliver
    expect(calls).toMatchObject([{ event: { type: "restored", by: "restore" }, settings }])
  })
})

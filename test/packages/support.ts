/** Packages made in memory, and the requests that install them. */
import { gzipSync } from "node:zlib"
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { PluginBehaviour } from "../../src/layers/memory/site/Sandbox.ts"
import { deliverEvents } from "../../src/programs/site/packages/events.ts"
import { tarOf } from "../../src/lib/site/packages/Archive.ts"
import { newSigningKey, publicKeyOf, signed } from "../../src/programs/site/packages/signatures.ts"
import { upload } from "../support/backup.ts"
import { admin, adminToken, finish, visit } from "../support/site.ts"

export const bytes = (text) => new TextEncoder().encode(text)

export const filesOf = (manifest, texts = {}) =>
  new Map(
    Object.entries({
      "pawl-package.jsonc": JSON.stringify({ format: 1, name: manifest.id, version: "1.0.0", ...manifest }),
      ...texts,
    }).map(([path, text]) => [path, bytes(text)]),
  )

export const themeFiles = (texts = {}, manifest = {}) =>
  filesOf(
    { kind: "theme", id: "plain", ...manifest },
    {
      "layout.liquid": `<link href="{{ 'site.css' | asset_url }}"><h1>Plain</h1>{% block content %}{% endblock %}`,
      "assets/site.css": "plain {}",
      ...texts,
    },
  )

export const asked = { capabilities: ["documents", "memory"], hosts: ["api.example.org", "setting:url"] }

export const pluginFiles = (manifest = {}, texts = {}) =>
  filesOf(
    {
      kind: "plugin",
      id: "echo",
      main: "echo.js",
      events: ["published", "unpublished", "restored"],
      permissions: asked,
      settings: [
        { name: "url", label: "Address", type: "url" },
        { name: "token", label: "Token", type: "secret" },
      ],
      ...manifest,
    },
    { "echo.js": "export default { onEvent() {} }", ...texts },
  )

export const packed = (files) => Effect.map(tarOf(files), (tar) => gzipSync(tar))

export const newSigner = Effect.gen(function* () {
  const signingKey = yield* newSigningKey
  const sign = (files) => signed(files, signingKey)
  return { key: yield* publicKeyOf(signingKey), sign, pack: (files) => Effect.flatMap(sign(files), packed) }
})

export const trustedSigner = Effect.tap(newSigner, ({ key }) => admin("POST", "/package-keys", { key, name: "Ours" }))

export const sendBytes = (method, path, body) =>
  visit(`/api/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${adminToken}`, "content-type": "application/octet-stream" },
    body,
  })

export const installFrom = (source, more = {}) =>
  Effect.flatMap(admin("POST", "/packages", { source, ...more }), finish)

export const tryInstall = Effect.fnUntraced(function* (signer, files, more) {
  return yield* installFrom(yield* upload(yield* signer.pack(files)), more)
})

export const install = (signer, files, more) =>
  Effect.tap(tryInstall(signer, files, more), (run) => Effect.sync(() => expect(run.error).toBeNull()))

export const detailOf = (id) =>
  Effect.map(admin("GET", "/packages"), ({ packages }) => packages.find((installed) => installed.id === id))

/** Gives the list to which each call of a plugin is added. */
export const answering = (answer = () => ({})) =>
  PluginBehaviour.useSync((behaviour) => {
    const calls = []
    behaviour.answer = (job) => (job.call ? (calls.push({ ...job, ...job.call }), answer(job)) : {})
    return calls
  })

export const deliver = deliverEvents.run

export const deliverAfter = (duration) => Effect.andThen(TestClock.adjust(duration), deliver)

export const pluginsHealth = Effect.map(admin("GET", "/health"), ({ checks }) =>
  checks.find(({ name }) => name === "plugins"),
)

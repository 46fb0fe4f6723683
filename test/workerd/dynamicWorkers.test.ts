/** As deployed: the keeper itself loads the plugin, where `pawl dev` hands it to another process. */
import { runInDurableObject } from "cloudflare:test"
import { env } from "cloudflare:workers"
import { expect, test } from "vitest"
import { runJob } from "../../src/layers/cloudflare/site/DynamicWorkers.ts"

const modules = {
  "lib/ask.js": "export const ask = (url) => fetch(url).then((reply) => reply.text(), () => 'no network')",
  "main.js": `import { ask } from "./lib/ask.js"
    export default { async onEvent({ url }, { memory }) { memory.reply = await ask(url) } }`,
}

const replyTo = (url, hosts) =>
  runInDurableObject(env.KEEPER.getByName("plugins"), async () => {
    const call = { event: { url }, settings: {}, memory: {} }
    const reply = await runJob(env.LOADER, { digest: "1", modules, main: "main.js", hosts, call })
    return (await reply.json()).memory.reply
  })

test("a plugin's requests end at the gateway unless they are HTTPS to a granted public host", async () => {
  expect(await replyTo("https://b.invalid/", ["a.invalid"])).toBe("The host b.invalid is not granted")
  expect(await replyTo("http://a.invalid/", ["a.invalid"])).toBe("Only HTTPS to a public host is allowed")
  expect(await replyTo("https://a.invalid/", [])).toBe("no network")
})

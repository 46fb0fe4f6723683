import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { expect, onTestFinished, test } from "vitest"
import { adminJson, runToEnd } from "../support/bulkRuns.ts"
import { startDev } from "../support/dev.ts"

test("the site exports traces of requests, steps and the keeper, with no token, address or text in them", async () => {
  const exports = []
  const collector = createServer(async (request, response) => {
    if (request.url === "/v1/traces") exports.push(await text(request))
    response.end("{}")
  }).listen(0, "127.0.0.1")
  await once(collector, "listening")
  onTestFinished(() => collector.close().closeAllConnections())
  const dev = await startDev({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` } })
  onTestFinished(dev.stop)

  const { id } = await adminJson(dev, "/documents", { collection: "posts", fields: { title: "A", body: "Unsaid" } })
  const { url } = await adminJson(dev, `/documents/${id}/preview-links`, {})
  await (await fetch(new URL(url, dev.siteUrl))).text()
  await runToEnd(dev, `/documents/${id}/publish`, {})

  const ofSite = () => exports.filter((body) => body.includes('"pawl-site"')).join()
  for (const span of ["request", "PublishDocument", "render the page", "keeper"]) {
    await expect.poll(ofSite, { timeout: 60_000 }).toContain(`"name":"${span}"`)
  }
  for (const secret of [dev.siteToken, url.split("/").at(-1), "Unsaid"]) expect(ofSite()).not.toContain(secret)
})

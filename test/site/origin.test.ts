/** A site without SITE_ORIGIN, as one that was deployed with wrangler alone. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { refreshPage } from "../../src/programs/site/public/pages.ts"
import { originCheck } from "../../src/programs/site/publish/health.ts"
import { SiteConfig } from "../../src/services/site/SiteConfig.ts"
import { manyPosts, storedPages } from "../support/publishing.ts"
import { admin, siteTest } from "../support/site.ts"

const unset = Effect.updateService(SiteConfig, (config) => ({ ...config, origin: "" }))

siteTest("pages are rendered ahead for the origin in the settings", function* () {
  yield* admin("PATCH", "/settings", { origin: "https://blog.example" })
  yield* manyPosts(1)
  yield* unset(refreshPage("/posts/p1"))
  expect((yield* storedPages)["/posts/p1"]).toContain("https://blog.example/posts/p1")
  expect(yield* unset(originCheck.run)).toMatchObject({ status: "ok" })
})

siteTest("with no origin at all, Health says that they are not", function* () {
  expect((yield* admin("GET", "/health")).checks).toContainEqual(expect.objectContaining({ name: "origin" }))
  expect(yield* unset(originCheck.run)).toMatchObject({ status: "warning", detail: expect.stringMatching(/Settings/) })
})

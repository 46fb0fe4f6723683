import { expect } from "@effect/vitest"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { send, siteTest } from "../support/site.ts"

siteTest("a storage fault, in a handler or while a token is checked, is a 503 that names no cause", function* () {
  yield* (yield* Seam).inject(({ target }) => (target === "database" ? "fail" : undefined))
  for (const token of [undefined, "pawl_unknown"]) {
    const { status, json } = yield* send("GET", "/settings", undefined, token)
    expect([status, json]).toEqual([
      503,
      { _tag: "Unavailable", message: "Storage did not answer. Try again in a moment." },
    ])
  }
})

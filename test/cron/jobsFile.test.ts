import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { readJobsFile } from "../../src/lib/cron/ReadJobsFile.ts"

const job = { id: "digest", path: "/api/digest", schedule: "@daily" }
const read = (text) => Result.getOrThrow(readJobsFile(text))
const refusal = (file) =>
  Result.getOrThrow(Result.flip(readJobsFile(typeof file === "string" ? file : JSON.stringify(file, null, 1)))).message

describe("the jobs file", () => {
  it("fills in the defaults", () => {
    expect(read(JSON.stringify({ jobs: [job] }))).toMatchObject({
      apps: { web: { fenced: true, concurrency: 4, slotHeader: "X-Cron-Slot" } },
      jobs: [{ app: "web", timezone: "UTC", method: "GET", timeoutSeconds: 120, idempotent: false, catchUp: "none" }],
    })
  })

  it("reads the same with a byte-order mark, CRLF, comments and trailing commas", () => {
    const saved = `\uFEFF{\r\n// nightly\r\n"jobs": [${JSON.stringify(job)},],\r\n}\r\n`
    expect(read(saved)).toEqual(read(JSON.stringify({ jobs: [job] })))
  })

  it.each([
    ['{\n"jobs": [\n{"id" "a"}]}', /line 3: not valid JSON/],
    ["", /line 1: not valid JSON/],
    [{ jobs: [{ ...job, schedule: "0 0 31 2 *" }] }, /line 6: jobs\[0\]\.schedule: .*can never fire/],
    [{ jobs: [{ ...job, timeout: 5 }] }, /line 7: jobs\[0\]\.timeout: /],
    [{ jobs: [{ id: "a", schedule: "@daily" }] }, /line 3: jobs\[0\]\.path: Missing/],
    [{ jobs: [{ ...job, path: "//elsewhere.example" }] }, /path: .*one slash/],
    [{ jobs: [job, job] }, /jobs\[1\]\.id: "digest" is used by an earlier job/],
    [{ apps: { shop: {} }, jobs: [job] }, /"web" is not among the apps \(shop\)/],
    [{ jobs: [{ ...job, drainSeconds: 60 }] }, /at least the timeout/],
    [{ apps: { web: { fenced: false } }, jobs: [{ ...job, retries: 2 }] }, /idempotent/],
    [{ jobs: [job, { ...job, id: "other", formerIds: ["digest"] }] }, /formerIds: "digest" is used/],
    [{ jobs: [{ ...job, schedule: "* * * * *", jitterSeconds: 60 }] }, /jitterSeconds: must be shorter/],
    [{ jobs: [{ ...job, method: "GET", body: {} }] }, /a GET has no body/],
    [{ jobs: [{ ...job, headers: { Host: "elsewhere.example" } }] }, /Host is set by Pawl/],
    [{ apps: { web: { secretHeaders: { Authorization: "X" } } }, jobs: [] }, /carries the cron secret/],
  ])("names the place and cause of fault %#", (file, message) => expect(refusal(file)).toMatch(message))
})

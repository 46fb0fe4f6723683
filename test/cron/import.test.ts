import * as Result from "effect/Result"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { nextSlots, parseCadence } from "../../src/lib/cron/Cadence.ts"
import { importJobs } from "../../src/lib/cron/import/ImportedJobs.ts"
import { readJobsFile } from "../../src/lib/cron/ReadJobsFile.ts"
import { pawl, temporaryFolder } from "../support/cli.ts"

const attempt = (files: Record<string, string>, options = {}) =>
  importJobs(
    Object.entries(files).map(([name, text]) => ({ name, text })),
    { app: "web", ...options },
  )

/** Through the jobs file's own reader, so that whatever is printed is known to load. */
const imported = (files, options?) => {
  const { file, notes } = Result.getOrThrow(attempt(files, options))
  return { jobs: Result.getOrThrow(readJobsFile(JSON.stringify(file))).jobs, notes: notes.join("\n") }
}
const refusal = (files) => Result.getOrThrow(Result.flip(attempt(files))).message

const vercel = (config) => ({ "vercel.json": JSON.stringify(config) })
const wrangler = (crons) => ({ "wrangler.toml": `name = "digest"\n[triggers]\ncrons = ${JSON.stringify(crons)}\n` })
const workflow = (crons, rest = "") => ({
  "digest.yml": `on:\n  schedule:\n${crons.map((cron: string) => `    - cron: "${cron}"\n`).join("")}${rest}`,
})

describe("vercel.json", () => {
  it("takes crons and schedules, with timeouts from maxDuration", () => {
    const { jobs, notes } = imported(
      vercel({
        crons: [{ path: "/api/cron/mail/send", schedule: "*/5  * * * *" }],
        schedules: {
          nightly: { path: "/api/sweep", schedule: "0 3 * * *", timezone: "Europe/Berlin", jitter: 5 },
          queued: { topic: "jobs", schedule: "0 4 * * *" },
        },
        functions: { "app/api/cron/**/*.ts": { maxDuration: 800 } },
      }),
    )
    expect(jobs).toMatchObject([
      { id: "web-nightly", method: "POST", timezone: "Europe/Berlin", timeoutSeconds: 120 },
      { id: "web-queued", path: "/api/cron/queued" },
      { id: "web-mail-send", method: "GET", schedule: "*/5 * * * *", timeoutSeconds: 800 },
    ])
    expect(notes).toContain("schedules.queued names no path")
    expect(notes).toMatch(/waits for a person.*web-nightly, web-queued, web-mail-send/)
  })

  it("gives distinct ids, whatever the order, to one path listed twice and to paths that differ by query", () => {
    const crons = [
      ["/api/a", "0 1 * * *"],
      ["/api/a", "0 2 * * *"],
      ["/api/a?n=1", "0 1 * * *"],
      ["/api/a?n=2", "0 1 * * *"],
      ["/api/a/n/2", "0 1 * * *"],
    ].map(([path, schedule]) => ({ path, schedule }))
    const ids = (list) => imported(vercel({ crons: list })).jobs.map(({ id }) => id)
    expect(new Set(ids(crons)).size).toBe(5)
    expect(ids(crons.toReversed()).toReversed()).toEqual(ids(crons))
    expect(ids(crons)[2]).toBe("web-a-n-1")
  })

  it("warns of a path that trailingSlash would redirect", () => {
    expect(
      imported(vercel({ trailingSlash: true, crons: [{ path: "/a?b=/", schedule: "0 1 * * *" }] })).notes,
    ).toContain("redirect")
  })
})

describe("wrangler", () => {
  it.each([
    ["2-6", "MON-FRI"],
    ["1-5", "SUN-THU"],
    ["7,1", "SAT,SUN"],
    ["6-2", "FRI,SAT,SUN,MON"],
    ["2/2", "MON,WED,FRI"],
    ["6L", "FRI#L"],
    ["2#1", "MON#1"],
    ["sun", "SUN"],
    ["*/2", "*/2"],
  ])("translates weekday %s to %s", (written, named) => {
    expect(imported(wrangler([`0 0 * * ${written}`])).jobs[0].schedule).toBe(`0 0 * * ${named}`)
  })

  it("report 9: says that Cloudflare refuses weekday 0, and that a copied 1-5 starts on Sunday", () => {
    const { jobs, notes } = imported(wrangler(["0 0 * * 0", "0 9 * * 1-5"]))
    expect(jobs.map(({ schedule }) => schedule)).toEqual(["0 0 * * SUN", "0 9 * * SUN-THU"])
    expect(notes).toMatch(/refuses weekday 0.*\n.*1-5 is SUN-THU/)
  })

  it("reads comments and trailing commas, and takes production over other environments", () => {
    const text = `\uFEFF{ // ours\r\n"name": "w", "env": { "staging": { "triggers": { "crons": ["* * * * *"] } }, "production": { "triggers": { "crons": ["0 0 L * *",] } } } }`
    const { jobs, notes } = imported({ "wrangler.jsonc": text })
    expect(jobs).toMatchObject([{ id: "web-w", schedule: "0 0 L * *" }])
    expect(notes).toContain("env.staging.triggers was left out")
  })
})

it("takes the route from a workflow that only calls it", () => {
  const steps =
    'jobs:\n  call:\n    steps:\n      - run: |\n          curl -X POST -H "Authorization: Bearer ${{ secrets.S }}" "${{ vars.URL }}/api/digest"\n'
  expect(imported(workflow(["0 8/6 * * *"], steps)).jobs).toMatchObject([
    { id: "web-digest", path: "/api/digest", method: "POST" },
  ])
})

it("report 1: makes one job of what two schedulers both fire, and reports their drift", () => {
  const at = (...hours) => hours.map((hour: number) => `0 ${hour} * * *`)
  const { jobs, notes } = imported(
    { ...wrangler(at(1, 6, 11, 20)), ...workflow(at(1, 6, 11, 16)) },
    { path: "/digest" },
  )
  expect(jobs.map(({ schedule }) => schedule)).toEqual(at(1, 6, 11, 20, 16))
  expect(notes.match(/runs 2 times today/g)).toHaveLength(3)
  expect(notes).toMatch(/"0 20 \* \* \*" is only in wrangler.toml.*\n.*"0 16 \* \* \*" is only in digest.yml/)
})

it("names the file, the place and the cause", () => {
  expect(refusal({ "vercel.json": '{\n"crons": [}' })).toMatch(/^vercel.json: line 2: not valid JSON/)
  expect(refusal(vercel({ crons: [{ path: "/a" }] }))).toMatch(/crons.*0.*schedule/)
  expect(refusal(vercel({ crons: [{ path: "a", schedule: "* * * * *" }] }))).toMatch(
    /crons\[0\].*starts with one slash/,
  )
  expect(refusal(vercel({ crons: [{ path: "/a", schedule: "0 0 30 2 *" }] }))).toMatch(/crons\[0\].*never fire/)
  expect(refusal(wrangler(["0 0 * * 8"]))).toContain("triggers.crons[0]")
  expect(refusal({ "ci.yml": "on: push\n" })).toContain("no schedules")
})

it("prints the jobs file alone on standard output, with a timeout from the route's source", async () => {
  const cwd = temporaryFolder()
  mkdirSync(join(cwd, "src/app/api/a"), { recursive: true })
  writeFileSync(join(cwd, "src/app/api/a/route.ts"), "// maxDuration = 5\nexport const maxDuration = 300\n")
  writeFileSync(join(cwd, "vercel.json"), JSON.stringify({ crons: [{ path: "/api/a", schedule: "0 1 * * *" }] }))
  const run = await pawl(["cron", "import", "vercel.json", "--app", "shop"], { cwd })
  rmSync(cwd, { recursive: true })
  expect(run.json().jobs).toMatchObject([{ id: "shop-a", app: "shop", timeoutSeconds: 300 }])
  expect(run.stderr).toContain("waits for a person")
})

describe("real configurations", () => {
  const data = "../shared/data/cron"

  /** Walks the calendar a minute at a time, by each scheduler's own numbering. */
  const firings = (written, sunday, from, count) => {
    const names = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
    const fields = written.replace(/[A-Z]{3}/g, (name) => names.indexOf(name) + sunday).split(" ")
    const allows = (field, value, lowest) =>
      field.split(",").some((part) => {
        const [range, step] = part.split("/")
        const [first, last = step ? Infinity : first] =
          range === "*" ? [lowest, Infinity] : range.split("-").map(Number)
        return value >= first && value <= last && (value - first) % (step ?? 1) === 0
      })
    const found = []
    for (let time = from + 60_000; found.length < count; time += 60_000) {
      const date = new Date(time)
      const values = [
        date.getUTCMinutes(),
        date.getUTCHours(),
        date.getUTCDate(),
        date.getUTCMonth() + 1,
        date.getUTCDay() + sunday,
      ]
      if (fields.every((field, index) => allows(field, values[index], [0, 0, 1, 1, sunday][index]))) found.push(time)
    }
    return found
  }

  it("all import, with the right next times", ({ skip }) => {
    skip(!existsSync(data), `${data} is missing`)
    expect(imported({ "vercel.json": readFileSync(`${data}/vercel.json`, "utf8") }).jobs).toHaveLength(24)
    const from = Date.UTC(2027, 0, 1, 6, 57)
    for (const { dialect, crons, source } of JSON.parse(readFileSync(`${data}/real-configs.json`, "utf8"))) {
      const written = crons.map(({ schedule }) => schedule)
      const { jobs } = imported(
        dialect === "vercel" ? vercel({ crons }) : dialect === "github" ? workflow(written) : wrangler(written),
      )
      expect(
        jobs.map(({ schedule }) => nextSlots(Result.getOrThrow(parseCadence(schedule)), from, 3)),
        source,
      ).toEqual(written.map((schedule) => firings(schedule, dialect === "cloudflare" ? 1 : 0, from, 3)))
    }
  })
})

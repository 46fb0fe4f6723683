import * as Result from "effect/Result"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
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

const inFolder = (files) => {
  const cwd = temporaryFolder()
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true })
    writeFileSync(join(cwd, name), text)
  }
  return (...words) => pawl(["cron", ...words], { cwd })
}
const daily = (...paths) => paths.map((path) => ({ path, schedule: "0 1 * * *" }))

it("finds routes in groups and under dynamic segments, and names those that work after their reply", async () => {
  const run = await inFolder({
    ...vercel({
      crons: daily("/api/a", "/api/b?x=1", "/api/c/d", "/api/e", "/api/f"),
      functions: { "app/(ee)/api/f/*.ts": { maxDuration: 50 } },
    }),
    "app/(ee)/api/(jobs)/a/route.ts": "export const maxDuration = 10\nafter(() => work())",
    "app/api/[job]/route.ts": "export const maxDuration = 20\nrun.waitUntil(work())\nreply({ status: 202 })",
    "app/api/[...rest]/route.ts": "export const maxDuration = 30\n// after(it)",
    "pages/api/e/index.ts": "export const config = { maxDuration: 40 }\nres.status(202).end()",
    "app/(ee)/api/f/route.ts": "waitUntil(work())",
  })("import", "vercel.json")
  expect(run.json().jobs.map(({ timeoutSeconds }) => timeoutSeconds)).toEqual([10, 20, 30, 40, 50])
  expect(run.stderr).toContain(
    "without it: app/(ee)/api/(jobs)/a/route.ts, pages/api/e/index.ts, app/(ee)/api/f/route.ts.",
  )
})

describe("a workflow's call", () => {
  const calling = (script) =>
    imported(workflow(["0 1 * * *"], `jobs:\n  a:\n    steps:\n      - run: ${JSON.stringify(script)}\n`))

  it("keeps its plain headers and body, and names each that it leaves out", () => {
    const { jobs, notes } = calling(
      `set -e\ncurl -fsS \\\n -H 'X-Team: a b' -H "X-Region: \${{ vars.R }}" --header=X-Api-Key:hunter2 -H "Authorization: Bearer $S" ` +
        `-H 'Content-Type: application/json' -d '{\n"full": true }' https://app.test/api/a?b=1 > /dev/null 2>&1 || exit 1`,
    )
    expect(jobs[0]).toMatchObject({
      path: "/api/a?b=1",
      method: "POST",
      body: { full: true },
      scheduler: "GitHub Actions",
    })
    expect(jobs[0].headers).toEqual({ "x-team": "a b", "content-type": "application/json" })
    expect(notes).toMatch(/X-Region.*X-Api-Key.*Authorization/)
    expect(JSON.stringify(jobs) + notes).not.toContain("hunter2")
  })

  it.each(["-d @body.json", '-d "$BODY"', "-d token=hunter2", "-F a=b"])("says that %s was not taken", (data) => {
    const { jobs, notes } = calling(`curl -sXPUT ${data} $URL/a`)
    expect([jobs[0].method, jobs[0].body, notes]).toEqual([
      "PUT",
      undefined,
      expect.stringContaining("Its data could not"),
    ])
  })

  it.each(["curl $URL/a\nnpm test", "curl $URL/a && curl $URL/b", "curl $URL/$JOB", "echo ${"])(
    "is not found in %j",
    (script) => {
      expect(calling(script).notes).toContain("names no path")
    },
  )
})

describe("a crontab", () => {
  const crontab = [
    "# m h dom mon dow command",
    "MAILTO = ops@example.com",
    "@reboot /opt/warm",
    "17 3\t* * *  cd /srv && /usr/bin/python3 bin/backup.py -p hunter2 >> /var/log/backup-$(date +\\%F).log 2>&1",
    "",
    "CRON_TZ=Europe/Berlin",
    "  @midnight www-data curl -s https://app.test/api/cron/digest?n=1\\%20 # daily",
    "*/5 * * * mon-fri root php artisan schedule:run",
    "0 4 * * 7 pawl cron exec weekly -- /opt/weekly%input",
  ]

  it.each([
    ["crontab", crontab.join("\n")],
    ["jobs.txt", `\uFEFF${crontab.join(" \r\n")}\r\n`],
  ])("is read from %s with its zones, users and calls", (name, text) => {
    const { jobs, notes } = imported({ [name]: text }, { timezone: "Asia/Tokyo" })
    expect(jobs).toMatchObject([
      { id: "web-backup", schedule: "17 3 * * *", timezone: "Asia/Tokyo", scheduler: "cron" },
      { id: "web-digest-n-1-20", path: "/api/cron/digest?n=1%20", schedule: "@daily", timezone: "Europe/Berlin" },
      { id: "web-artisan-schedule-run", schedule: "*/5 * * * mon-fri" },
      { id: "weekly", schedule: "0 4 * * 7" },
    ])
    expect(notes).toMatch(/line 3: @reboot.*line 4 runs a command. Fence it: pawl cron exec web-backup --/s)
    expect(JSON.stringify(jobs) + notes).not.toContain("hunter2")
  })

  it("never makes one job of two commands, or of calls to two hosts", () => {
    const lines = ["/a/run --x", "/a/run --y", "curl https://a.test/x", "curl https://b.test/x"]
    const { jobs, notes } = imported({ crontab: lines.map((line) => `0 1 * * * ${line}`).join("\n") })
    expect([jobs.length, notes]).toEqual([4, expect.stringContaining("a.test, b.test")])
  })

  it.each([
    ["0 1 * * /opt/a", /line 1: expected five time fields/],
    ["\n0 0 1 * * * /opt/a", /line 2: has more than/],
    ["61 1 * * * /opt/a", /line 1: .* not a cron expression/],
  ])("refuses %j", (text, cause) => expect(refusal({ crontab: text })).toMatch(cause))
})

const cronJob = (name, spec, container = { image: "tool" }, job = {}) =>
  JSON.stringify({
    apiVersion: "batch/v1",
    kind: "CronJob",
    metadata: { name },
    spec: { ...spec, jobTemplate: { spec: { ...job, template: { spec: { containers: [container] } } } } },
  })

it("takes the CronJobs among Kubernetes manifests", () => {
  const { jobs, notes } = imported({
    "all.yaml": [
      "# Empty",
      "apiVersion: v1\nkind: Service",
      cronJob("backup", { schedule: "0 3 ? * *", timeZone: "Europe/Berlin" }, undefined, {
        activeDeadlineSeconds: 900,
      }),
      cronJob(
        "ping",
        { schedule: "CRON_TZ=Asia/Tokyo @hourly" },
        { image: "curlimages/curl:8", args: ["-X", "POST", "$(URL)/api/ping"] },
      ),
      `{"apiVersion":"v1","kind":"List","items":[${cronJob("shell", { schedule: "@daily" }, { command: ["/bin/sh", "-c"], args: ["wget -qO- http://web/api/shell\n"] })}]}`,
      cronJob("off", { schedule: "@daily", suspend: true }),
      cronJob("every", { schedule: "@every 90m" }),
    ].join("\n---\n"),
  })
  expect(jobs).toMatchObject([
    {
      id: "web-backup",
      schedule: "0 3 * * *",
      timezone: "Europe/Berlin",
      timeoutSeconds: 900,
      scheduler: "Kubernetes",
    },
    { id: "web-ping", path: "/api/ping", method: "POST", timezone: "Asia/Tokyo" },
    { id: "web-shell", path: "/api/shell", timezone: "UTC" },
  ])
  expect(notes).toMatch(/off is suspended.*@every 90m.*controller manager/s)
})

// January 2027 begins on a Friday.
it.each([
  ["0 0 */2 * 1", [11, 25, 1], [1, 3, 4]],
  ["0 0 1-9 * */3", [2, 3, 6], [1, 2, 3]],
  ["0 0 */1 * 1", [4, 11, 18], [4, 11, 18]],
  ["0 0 2 * 1", [2, 4, 11], [2, 4, 11]],
])("reads the day fields of %s by each scheduler's own rule", (schedule, inCron, inKubernetes) => {
  const days = (files) =>
    nextSlots(Result.getOrThrow(parseCadence(imported(files).jobs[0].schedule)), Date.UTC(2027, 0) - 1, 3).map((slot) =>
      new Date(slot).getUTCDate(),
    )
  expect(days({ crontab: `${schedule} /opt/a` })).toEqual(inCron)
  expect(days({ "a.json": cronJob("a", { schedule }) })).toEqual(inKubernetes)
})

describe("check", () => {
  const jobs = (...list) => ({
    "jobs.jsonc": JSON.stringify({ jobs: list.map((job) => ({ schedule: "0 1 * * *", ...job })) }),
  })

  it("passes the same times however they are written, and a job that has moved unless --exact", async () => {
    const cron = inFolder({
      ...vercel({ crons: [{ path: "/a?x=1&y=2", schedule: "*/30 * * * 1-5" }] }),
      ...jobs({ id: "a", path: "/a?y=2&x=1", schedule: "0,30 * * * MON-FRI" }, { id: "moved", path: "/b" }),
    })
    expect((await cron("check", "--json")).json()).toEqual({ ok: true, problems: [], unlisted: ["moved"] })
    expect(await cron("check", "--exact")).toMatchObject({ status: 1, stdout: "Only the jobs file has moved.\n" })
  })

  it("names each difference", async () => {
    const { status, stdout } = await inFolder({
      ...vercel({
        crons: [...daily("/new", "/zone", "/post", "/slow"), { path: "/often", schedule: "* * * * *" }],
        functions: { "slow.ts": { maxDuration: 300 } },
      }),
      crontab: "0 1 * * * curl https://app.test/curl",
      ...jobs(
        { id: "zone", path: "/zone", timezone: "Europe/London" },
        { id: "post", path: "/post", method: "POST" },
        { id: "slow", path: "/slow" },
        { id: "often", path: "/often", schedule: "* * * 1-11 *" },
        { id: "curl", path: "/curl" },
      ),
    })("check", "vercel.json", "crontab")
    expect([status, ...stdout.trim().split("\n")]).toEqual([
      1,
      ...[/\/new.*no such job/, /Europe\/London/, /GET, and post POST/, /300 s/, /1-11/, /needs "scheduler"/].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    ])
  })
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

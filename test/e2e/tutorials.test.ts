/**
 * Follows each tutorial as it is printed. A block after "Write `FILE`:" is that file, an `sh` block is run, and a `text`
 * block is what the command before it must come to print, with "…" for anything. RUN is an id that later commands use.
 */
import { exec, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { buildLibrary } from "../../scripts/build-library.ts"
import { pawlBin, repository, temporaryFolder } from "../support/cli.ts"
import { freePort } from "../support/freePort.ts"
import { shellEnvironment } from "../support/npm.ts"

const servers = /^(npx pawl dev|node .*server)/
const patiently = { timeout: 60_000, interval: 500 }

/** A folder with this checkout in place of an installed package. */
const newProject = () => {
  const folder = temporaryFolder()
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true })
  writeFileSync(join(folder, "package.json"), "{}")
  symlinkSync(repository, join(folder, "node_modules/pawl"))
  symlinkSync(pawlBin, join(folder, "node_modules/.bin/pawl"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return { cwd: folder, env: { ...shellEnvironment(), PATH: process.env.PATH } }
}

const run = (command, project) =>
  new Promise((resolve) =>
    exec(command, project, (error, stdout, stderr) => resolve({ error, printed: stdout + stderr })),
  )

const serve = async (command, project) => {
  const child = spawn(command, { ...project, shell: true, detached: true })
  const closed = once(child, "close")
  onTestFinished(() => (child.exitCode === null && process.kill(-child.pid!, "SIGTERM"), closed))
  let printed = ""
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text))
  if (!command.includes("pawl dev")) return
  await expect.poll(() => child.exitCode !== null || printed.includes("Pawl is running"), patiently).toBe(true)
  expect(printed).toContain("Pawl is running")
}

const patternOf = (text) =>
  new RegExp(
    text
      .trim()
      .split(/\s*[…\n]\s*/)
      .map((part) =>
        part
          .split(/ +/)
          .map((word) => (word === "RUN" ? "(\\S+)" : RegExp.escape(word)))
          .join("\\s+"),
      )
      .join("[^]*"),
  )

beforeAll(() => buildLibrary())

it.each(["cron", "site"])("the %s tutorial works as it is printed", { timeout: 400_000 }, async (half) => {
  const ports = { 3000: await freePort(), 8787: await freePort() }
  const page = readFileSync(`docs/${half}-tutorial.md`, "utf8").replace(/\b(3000|8787)\b/g, (port) => ports[port])
  const blocks = [...page.matchAll(/(?:Write\s`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```/gms)]
  expect(blocks.filter(([, , language]) => language === "text").length).toBeGreaterThan(2)
  const project = newProject()
  let id

  for (const [index, [, file, language, text]] of blocks.entries()) {
    if (file !== undefined) {
      mkdirSync(dirname(join(project.cwd, file)), { recursive: true })
      writeFileSync(join(project.cwd, file), text)
    } else if (language !== "text") {
      const commands = text
        .replace(/\bRUN\b/, id)
        .trim()
        .split("\n")
      const [, , nextLanguage, shown] = blocks[index + 1] ?? []
      const last = nextLanguage === "text" ? commands.pop() : undefined
      for (const command of commands) {
        if (servers.test(command)) await serve(command, project)
        else expect(await run(command, project), command).toMatchObject({ error: null })
      }
      if (last === undefined) continue
      let printed
      await expect.poll(async () => (printed = (await run(last, project)).printed), patiently).toMatch(patternOf(shown))
      id = patternOf(shown).exec(printed)[1] ?? id
    }
  }
})

import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { startDev } from "../support/dev.ts"

const lines = readFileSync("README.md", "utf8").match(/(?<=^npx pawl )[^#\n]+/gm) ?? []

const wordsOf = (line: string) => [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word)

it("runs the README's commands beside what `npm start` starts", async ({ onTestFinished }) => {
  const dev = await startDev({ jobs: "example", empty: false, ticks: true })
  onTestFinished(dev.stop)
  expect(lines.length).toBeGreaterThan(0)
  for (const line of lines) {
    const words = wordsOf(line)
    const { status, stdout, stderr } = await dev.pawl(...words)
    expect({ status, stdout }, `${line}\n${stderr}`).toEqual({ status: 0, stdout: expect.stringMatching(/\S/) })
    if (words.includes("--out")) {
      expect(statSync(join(dev.folder, words[words.indexOf("--out") + 1])).size).toBeGreaterThan(0)
    }
  }
})

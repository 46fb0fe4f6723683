import { globSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { root, whenStale, writeAtomically } from "./fingerprint.ts"

/** Where each half's page is served, and the folder beside which its scripts lie. The wrangler configs agree. */
const halves = {
  site: { page: "admin/index.html", assetsDir: "admin/assets" },
  cron: { page: "index.html", assetsDir: "console/assets" },
}

const keepAssetsMs = 10 * 60 * 1000

const buildHalf = async (half: keyof typeof halves): Promise<void> => {
  const { page, assetsDir } = halves[half]
  const { build } = await import("vite")
  const built = await build({
    configFile: false,
    root: join(root, "console/src", half),
    logLevel: "error",
    // Fonts stay files, since the content security policy takes none as data.
    build: {
      write: false,
      assetsDir,
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      license: { fileName: `${assetsDir}/licenses.txt` },
    },
  })
  const folder = join(root, "dist/console", half)
  const files = [built].flat().flatMap((result) => ("output" in result ? result.output : []))
  const pageLast = files.toSorted((a, b) => Number(a.fileName === "index.html") - Number(b.fileName === "index.html"))
  for (const file of pageLast) {
    const name = file.fileName === "index.html" ? page : file.fileName
    writeAtomically(join(folder, name), file.type === "chunk" ? file.code : file.source)
  }
  writeAtomically(join(folder, "_headers"), readFileSync(join(root, "console/_headers")))

  // A `pawl dev` that began before this build still serves the files of the last one.
  for (const asset of globSync(join(folder, assetsDir, "*"))) {
    const writtenAt = statSync(asset, { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (writtenAt < Date.now() - keepAssetsMs) rmSync(asset, { force: true })
  }
}

/** Builds each half by itself, so that neither Worker carries the other's screens. */
export const buildConsole = (): Promise<void> =>
  whenStale({ name: "console", sources: ["console", "src/services", "src/lib"] }, async () => {
    // Vite would otherwise build React for development wherever a test runner has set this.
    process.env.NODE_ENV = "production"
    await buildHalf("site")
    await buildHalf("cron")
  })

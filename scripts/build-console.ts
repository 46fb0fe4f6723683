import { globSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import type { Rolldown } from "vite"
import { consoleHeaders } from "../src/services/platform/ConsoleHeaders.ts"
import { consoleFiles, consolePagePath, consolePath } from "../src/services/site/ConsolePage.ts"
import { root, whenStale, writeAtomically } from "./fingerprint.ts"

type Built = Rolldown.OutputAsset | Rolldown.OutputChunk

/** The Worker makes the site's page, which loads the build through files of fixed names. */
const siteStartFiles = (built: ReadonlyArray<Built>): Record<string, string | Uint8Array> => {
  const chunks = built.filter((file) => file.type === "chunk")
  const needed = new Set(chunks.filter(({ isEntry }) => isEntry))
  for (const { imports } of needed) for (const chunk of chunks) if (imports.includes(chunk.fileName)) needed.add(chunk)
  const entryLast = [...needed].toReversed()
  const styles = entryLast.flatMap(({ viteMetadata }) => [...(viteMetadata?.importedCss ?? [])])
  return {
    [consoleFiles.icon]: readFileSync(join(root, "console/src/shell/mark.svg")),
    [consoleFiles.styles]: styles.map((name) => `@import "/${name}";\n`).join(""),
    [consoleFiles.script]: entryLast.map(({ fileName }) => `import "/${fileName}"\n`).join(""),
    _redirects: [consolePath, consolePath.slice(0, -1)].map((from) => `${from} ${consolePagePath} 302\n`).join(""),
  }
}

/** Where each half's build starts, and the folder in which its scripts lie. The wrangler configs agree. */
const halves = {
  site: { input: "main.tsx", assetsDir: "admin/assets", startFiles: siteStartFiles },
  cron: { input: "index.html", assetsDir: "console/assets", startFiles: () => ({}) },
}

const headersFile = `/*
${Object.entries(consoleHeaders)
  .map(([name, value]) => `  ${name}: ${value}\n`)
  .join("")}
/:folder/assets/*
  cache-control: public, max-age=31536000, immutable
`

const keepAssetsMs = 10 * 60 * 1000

const buildHalf = async (half: keyof typeof halves): Promise<void> => {
  const { input, assetsDir, startFiles } = halves[half]
  const { build } = await import("vite")
  const built = await build({
    configFile: false,
    root: join(root, "console/src", half),
    logLevel: "error",
    // Fonts stay files, since the content security policy takes none as data.
    build: {
      write: false,
      rolldownOptions: { input: join(root, "console/src", half, input) },
      assetsDir,
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      license: { fileName: `${assetsDir}/licenses.txt` },
    },
  })
  const folder = join(root, "dist/console", half)
  const files = [built].flat().flatMap((result) => ("output" in result ? result.output : []))
  const pageLast = files.toSorted((a, b) => Number(a.fileName === "index.html") - Number(b.fileName === "index.html"))
  for (const file of pageLast)
    writeAtomically(join(folder, file.fileName), file.type === "chunk" ? file.code : file.source)
  for (const [name, contents] of Object.entries({ ...startFiles(files), _headers: headersFile })) {
    writeAtomically(join(folder, name), contents)
  }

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

import { globSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { root, whenStale, writeAtomically } from "./fingerprint.ts"

const entry = join(root, "dist/cli/cli.js")

const keepChunksMs = 60 * 60 * 1000

/** Bundles the CLI with a chunk per command. Several processes may do so at once: chunks are named by content. */
export const buildCli = (): Promise<void> =>
  whenStale({ name: "cli", sources: ["src", "fence/src", "themes"] }, async () => {
    const { build } = await import("esbuild")
    const { textLoaders } = await import("../src/layers/node/textModules.ts")
    const { outputFiles } = await build({
      absWorkingDir: root,
      entryPoints: ["src/cli.ts"],
      outdir: "dist/cli",
      bundle: true,
      splitting: true,
      minify: true,
      write: false,
      format: "esm",
      platform: "node",
      mainFields: ["module", "main"],
      target: "node22",
      loader: textLoaders,
      external: ["esbuild", "miniflare", "wrangler"],
      // Some bundled libraries are CommonJS, and require Node's own modules.
      banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    })
    const entryLast = outputFiles.toSorted((a, b) => Number(a.path === entry) - Number(b.path === entry))
    for (const file of entryLast) writeAtomically(file.path, file.contents)

    // A command that began before this build may still load a chunk of the last one.
    for (const chunk of globSync(join(root, "dist/cli/*.js"))) {
      const writtenAt = statSync(chunk, { throwIfNoEntry: false })?.mtimeMs ?? 0
      if (writtenAt < Date.now() - keepChunksMs) rmSync(chunk, { force: true })
    }
  })

import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { build, type Plugin } from "esbuild"
import { textLoaders } from "../src/layers/node/textModules.ts"
import { root, whenStale, writeAtomically } from "./fingerprint.ts"

/** The source file behind each target of `exports` in package.json. */
const entryPoints = (): Array<string> => {
  const manifest: { exports: Record<string, string | { default: string }> } = JSON.parse(
    readFileSync(join(root, "package.json"), "utf8"),
  )
  return Object.values(manifest.exports).flatMap((target) =>
    typeof target === "string" ? [] : target.default.replace(/^\.\/dist\/lib(.*)\.js$/, "src$1.ts"),
  )
}

/** Left to the user's bundler. Unless marked free of side effects, they leave bare imports that it warns about. */
const dependencies: Plugin = {
  name: "dependencies",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind === "entry-point" ? undefined : { path, external: true, sideEffects: false },
    ),
}

const jobsSchema = async (): Promise<string> => {
  const Schema = await import("effect/Schema")
  const { JobsFile } = await import("../src/services/cron/JobsFile.ts")
  const { schema, definitions } = Schema.toJsonSchemaDocument(JobsFile, { onExcessProperty: "error" })
  const dialect = { $schema: "https://json-schema.org/draft/2020-12/schema", allowTrailingCommas: true }
  return JSON.stringify({ ...dialect, title: "Pawl's jobs file", ...schema, $defs: definitions }, null, 2)
}

/**
 * What other projects import. Templates and styles are inlined, so that their bundlers need no rules for them.
 * Dependencies are not: a user's Workflow and Pawl's bridge must share one Effect.
 */
export const buildLibrary = (): Promise<void> =>
  whenStale({ name: "lib", sources: ["src", "fence/src", "themes", "plugins"] }, async () => {
    const { outputFiles } = await build({
      absWorkingDir: root,
      entryPoints: entryPoints(),
      outbase: "src",
      outdir: "dist/lib",
      bundle: true,
      splitting: true,
      write: false,
      format: "esm",
      target: "es2024",
      plugins: [dependencies],
      loader: textLoaders,
    })
    for (const file of outputFiles) writeAtomically(file.path, file.contents)
    writeAtomically(join(root, "dist/jobs.schema.json"), await jobsSchema())
    const tsc = join(root, "node_modules/typescript/bin/tsc")
    execFileSync(process.execPath, [tsc, "--project", "tsconfig.types.json"], { cwd: root, stdio: ["ignore", 2, 2] })
  })

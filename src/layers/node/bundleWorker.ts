/** Bundles a Worker as wrangler does at deploy, in a fraction of the time that running wrangler takes. */
import { builtinModules } from "node:module"
import { build, type Plugin, stop } from "esbuild"
import { textLoaders } from "./textModules.ts"

/** workerd has Node's modules, but only for `import`: a library's `require` of one goes through a shim. */
const nodeModules: Plugin = {
  name: "node-modules",
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(node:.+|${builtinModules.join("|")})$`) }, ({ path, kind }) => {
      const name = path.startsWith("node:") ? path : `node:${path}`
      return kind === "require-call" ? { path: name, namespace: "required" } : { path: name, external: true }
    })
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `import required from "${path}"; module.exports = required`,
    }))
  },
}

const jobsFile = (contents: string): Plugin => ({
  name: "jobs-file",
  setup: (bundler) => bundler.onLoad({ filter: /[\\/]jobs\.jsonc$/ }, () => ({ contents, loader: "text" })),
})

export interface Source {
  readonly entry: string
  /** The folder of its wrangler configuration, against which `alias` is read. */
  readonly folder: string
  readonly alias?: Record<string, string> | undefined
  readonly jobsText?: string | undefined
}

let building = 0

/** esbuild's process would hold on to a few hundred megabytes for as long as ours runs. */
const release = () => (--building === 0 ? stop() : undefined)

export const bundleWorker = async ({ entry, folder, alias, jobsText }: Source): Promise<string> => {
  building++
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: folder,
    alias,
    bundle: true,
    write: false,
    minify: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    loader: textLoaders,
    logLevel: "silent",
    plugins: jobsText === undefined ? [nodeModules] : [nodeModules, jobsFile(jobsText)],
  }).finally(release)
  return outputFiles.map(({ text }) => text).join("")
}

import { readFileSync } from "node:fs"
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin"
import { defineConfig, type Plugin } from "vitest/config"
import { textExtensions } from "./src/layers/node/textModules.ts"

process.env.WRANGLER_SEND_METRICS = "false"

const suffix = ".text.js"

/** The id gets a suffix because Vite would otherwise treat `.css` and `.svg` as its own. */
const textModules = (): Plugin => ({
  name: "text-modules",
  enforce: "pre",
  async resolveId(source, importer) {
    if (!textExtensions.some((extension) => source.endsWith(extension))) return undefined
    const resolved = await this.resolve(source, importer)
    return resolved === null ? undefined : `\0${resolved.id}${suffix}`
  },
  load: (id) =>
    id.startsWith("\0") && id.endsWith(suffix)
      ? `export default ${JSON.stringify(readFileSync(id.slice(1, -suffix.length), "utf8"))}`
      : undefined,
})

/** The OAuth library imports one class from the runtime, and only to compare others with it. */
const workerEntrypoint = (): Plugin => ({
  name: "worker-entrypoint",
  resolveId: (source) => (source === "cloudflare:workers" ? `\0${source}` : undefined),
  load: (id) => (id === "\0cloudflare:workers" ? "export class WorkerEntrypoint {}" : undefined),
})

const insideWorkerd = cloudflareTest(async () => ({
  wrangler: { configPath: "test/workerd/wrangler.toml" },
  miniflare: { bindings: { MIGRATIONS: await readD1Migrations("migrations") } },
}))

/** What `npm run test:fast` leaves to `npm test`: simulations, fault injection, and tests that start a process. */
const slow = [
  "test/faults/**",
  "test/fence/conformance.test.ts",
  "test/platform/tenYears.test.ts",
  "test/richText/oneWord.test.ts",
  "test/site/{nights,timeTravel/properties}.test.ts",
  "test/sources/heap.test.ts",
  "test/tooling/{cli,deploy,init}.test.ts",
]

export default defineConfig(({ mode }) => ({
  test: {
    // Vitest would leave a core idle, though the slow tests mostly wait on other processes.
    maxWorkers: "100%",
    // A test with this word in its name repeats a whole run once for each of its calls.
    ...(mode === "fast" && { testNamePattern: /^(?!.*whichever)/ }),
    projects: [
      {
        plugins: [textModules(), workerEntrypoint()],
        test: {
          name: "memory",
          server: { deps: { inline: ["@cloudflare/workers-oauth-provider"] } },
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", "test/workerd/**", "test/browser/**", ...(mode === "fast" ? slow : [])],
          // Importing the site costs more than most files' tests, so the fast run does it once in each worker. The
          // simulations replace parts of WebCrypto for good, so the full run gives each file globals of its own.
          isolate: mode !== "fast",
          // Effects are short-lived garbage, which a larger young generation collects less often.
          execArgv: ["--max-semi-space-size=64"],
          setupFiles: ["test/support/restoreGlobals.ts"],
          testTimeout: 60_000,
        },
      },
      {
        plugins: [textModules(), insideWorkerd],
        test: {
          name: "workerd",
          include: ["test/workerd/**/*.test.ts"],
          setupFiles: ["test/workerd/migrate.ts"],
          // It requires an ES module, which works in workerd only once bundled, as it is in a deploy.
          deps: { optimizer: { ssr: { enabled: true, include: ["sanitize-html"] } } },
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        plugins: [textModules()],
        test: {
          name: "e2e",
          include: ["test/e2e/**/*.test.ts"],
          globalSetup: ["test/support/buildFirst.ts"],
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      {
        test: {
          name: "browser",
          include: ["test/browser/**/*.test.ts"],
          globalSetup: ["test/support/findBrowser.ts", "test/support/buildFirst.ts"],
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
}))

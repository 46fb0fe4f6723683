import { build } from "esbuild"
import { expect, it } from "vitest"
import { textLoaders } from "../../src/layers/node/textModules.ts"

it("neither a page nor the API evaluates the libraries for MCP, OAuth and passkeys", async () => {
  const options = { bundle: true, write: false, metafile: true, packages: "external", loader: textLoaders } as const
  const { inputs } = (
    await build({ ...options, entryPoints: ["src/site.ts"], format: "esm", external: ["cloudflare:*"] })
  ).metafile!
  const reachedBy = (kinds) => {
    const reached = new Set(["src/site.ts", "src/programs/site/routes.ts"])
    for (const file of reached) {
      for (const { path, kind } of inputs[file]?.imports ?? []) if (kinds.includes(kind)) reached.add(path)
    }
    return [...reached].filter((path) =>
      /^@(?:modelcontextprotocol|cloudflare|passwordless-id)\/|agents\/tools/.test(path),
    )
  }
  expect(reachedBy(["import-statement"])).toEqual([])
  expect(reachedBy(["import-statement", "dynamic-import"])).toHaveLength(4)
})

import { globSync, readFileSync } from "node:fs"
import { breachesOf } from "./layout.ts"

const breaches = globSync("{src,fence/src,client/src,console/src}/**/*.{ts,tsx}").flatMap((path) =>
  breachesOf(path.replaceAll("\\", "/"), readFileSync(path, "utf8")),
)

for (const breach of breaches) console.error(breach)
process.exitCode = breaches.length === 0 ? 0 : 1

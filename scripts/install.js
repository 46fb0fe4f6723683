// Runs before `npm start` and `npm test`, on whichever Node the machine has: installs what is missing.
import { execSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"

const versionOf = (folder) =>
  existsSync(`${folder}/package.json`) ? JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).version : undefined

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"))
const missing = Object.entries({ ...dependencies, ...devDependencies }).some(([name, pinned]) => {
  const installed = versionOf(`node_modules/${name}`)
  return installed === undefined || (/^\d/.test(pinned) && installed !== pinned)
})

// Standard output is kept for the command that follows, which may print JSON.
if (missing) {
  console.error("Installing dependencies…")
  execSync("npm ci --include=dev --no-audit --no-fund --loglevel=error", { stdio: ["inherit", 2, 2] })
}

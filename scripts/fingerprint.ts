/** Lets a build be skipped while its sources are as they were. */
import { createHash } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

export const root = dirname(import.meta.dirname)

const filesOf = (path: string): Array<string> => {
  if (!existsSync(path)) return []
  if (!statSync(path).isDirectory()) return [path]
  return readdirSync(path).flatMap((name) => (name === "node_modules" ? [] : filesOf(join(path, name))))
}

const fingerprintOf = (sources: ReadonlyArray<string>): string => {
  const hash = createHash("sha256")
  for (const file of sources.flatMap((source) => filesOf(join(root, source)))) {
    const { mtimeMs, size } = statSync(file)
    hash.update(`${file} ${mtimeMs} ${size}\n`)
  }
  return hash.digest("hex")
}

/** Another process that is reading or building the same file sees the old one or the new one, never a part. */
export const writeAtomically = (path: string, contents: string | Uint8Array): void => {
  mkdirSync(dirname(path), { recursive: true })
  const partial = `${path}.${process.pid}.partial`
  writeFileSync(partial, contents)
  renameSync(partial, path)
}

export const whenStale = async (
  target: { readonly name: string; readonly sources: ReadonlyArray<string> },
  build: () => Promise<void>,
): Promise<void> => {
  const stamp = join(root, "dist", `${target.name}.stamp`)
  // Taken first, so that an edit made during the build leaves the result stale.
  const fingerprint = fingerprintOf([...target.sources, "scripts", "package.json", "package-lock.json"])
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === fingerprint) return
  await build()
  writeAtomically(stamp, fingerprint)
}

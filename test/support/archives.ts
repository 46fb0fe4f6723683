/** Backups of a site on workerd. For tests and benchmarks. */
import { execFileSync } from "node:child_process"
import { openAsBlob } from "node:fs"
import { join } from "node:path"
import { adminJson } from "./bulkRuns.ts"
import type { Dev } from "./dev.ts"

/** Gives the path of the downloaded archive. */
export const backUpToFile = async (dev: Dev, ...flags: Array<string>): Promise<string> => {
  const { file } = (await dev.pawl("site", "backup", "--out", "site.tar.gz", "--json", ...flags)).json()
  return join(dev.folder, file)
}

/** Gives the source for a restore. */
export const uploadFile = async (dev: Dev, path: string): Promise<{ upload: string }> => {
  const { id, partBytes } = await adminJson(dev, "/uploads", {})
  const file = await openAsBlob(path)
  for (let part = 0; part * partBytes < file.size; part++) {
    const reply = await fetch(`${dev.siteUrl}/api/admin/uploads/${id}/${part + 1}`, {
      method: "PUT",
      headers: { authorization: `Bearer ${dev.siteToken}` },
      body: file.slice(part * partBytes, (part + 1) * partBytes),
    })
    if (!reply.ok) throw new Error(`Part ${part + 1}: ${await reply.text()}`)
  }
  return { upload: id }
}

/** The SHA-256 of each table of content, and of the inventory of files, as `tar` finds them in the manifest. */
export const contentHashes = (path: string): Record<string, string> => {
  const { tables, inventory } = JSON.parse(String(execFileSync("tar", ["-xzOf", path, "manifest.json"])))
  const { users: _, ...content } = tables as Record<string, { sha256: string }>
  return Object.fromEntries(
    Object.entries({ ...content, files: inventory.files }).map(([name, { sha256 }]) => [name, sha256]),
  )
}

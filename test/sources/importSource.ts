/** Imports into the in-memory site, through its API. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { skipLine } from "../../src/programs/cli/site/importReport.ts"
import { splitSkips } from "../../src/services/site/Imports.ts"
import { run, upload } from "../support/backup.ts"
import { admin, adminToken, finish, visit } from "../support/site.ts"
import { folder, isSiteWide } from "./read.ts"

/** `source` is the text of an export, or a folder as `{ path: content }`. */
export const startImport = Effect.fnUntraced(function* (source, options = {}) {
  const bytes = typeof source === "string" ? Buffer.from(source) : yield* Stream.mkUint8Array(folder(source))
  return yield* admin("POST", "/imports", { ...(yield* upload(bytes)), ...options })
})

export const reportOf = Effect.fnUntraced(function* ({ runId }) {
  const { result, error } = yield* finish({ runId })
  if (error !== null) return { runId, error }
  const numbers = Array.from({ length: result.reportPages }, (_, page) => page)
  const pages = yield* Effect.forEach(numbers, (page) => admin("GET", `/imports/${runId}/report/${page}`))
  const [skips, dead] = splitSkips(pages.flatMap((page) => page.skipped))
  const skipped = skips.filter((skip) => !isSiteWide(skip)).map(skipLine)
  const unanswered = dead.map(({ address }) => address)
  return { runId, ...(result as object), documents: pages.flatMap((page) => page.documents), skipped, unanswered }
})

export const importSource = (source, options?) => Effect.flatMap(startImport(source, options), reportOf)

export const exported = Effect.gen(function* () {
  const files = {}
  for (let search = ""; search !== undefined;) {
    const { files: texts, media, next } = yield* admin("GET", `/export${search}`)
    for (const { path, text } of texts) files[path] = text
    for (const { id, path } of media) {
      files[path] = (yield* visit(`/api/admin/media/${id}/file`, {
        headers: { authorization: `Bearer ${adminToken}` },
      })).bytes
    }
    search = next === null ? undefined : `?after=${encodeURIComponent(next)}`
  }
  return files
})

export const undo = ({ runId }) => run("/rewind", { run: runId })

export const statusAt = (path) =>
  Effect.map(visit(path), ({ status, headers }) => [status, headers.get("location") ?? []].flat().join(" "))

/** `expected` has a status and any target for each path. */
export const answers = (expected: Record<string, unknown>) =>
  Effect.map(Effect.forEach(Object.keys(expected), statusAt), (statuses) =>
    expect(Object.fromEntries(Object.keys(expected).map((path, index) => [path, statuses[index]]))).toEqual(expected),
  )

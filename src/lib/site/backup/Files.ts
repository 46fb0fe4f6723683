/** Which blobs are part of the site's content. Backups carry these, and a restore writes no others. */
import { EntityType, entityTypes } from "../../../services/site/model/Entity.ts"
import { dayMs } from "../../platform/Durations.ts"

/** The blob `<folder><name>`, and any under `<folder><name>/`, is in use while the log refers to that name. */
export interface FileRule {
  readonly folder: string
  /** A spilled content, or a version of an entity of this type. */
  readonly namedBy: "content" | EntityType
  /** The keys that lead to the name in a version's state. Without them, the name is the id. */
  readonly nameAt?: string
  /** Each name is exactly one blob. So a backup can tell when it is missing, and prune removes it when unnamed. */
  readonly single: boolean
}

export const fileRules: ReadonlyArray<FileRule> = [
  { folder: "contents/", namedBy: "content", single: true },
  ...EntityType.literals.flatMap((type) => {
    const { file } = entityTypes[type]
    return file ? { ...file, namedBy: type, single: true } : []
  }),
]

/** Narrower copies of photos. They can be made again, so no backup holds them, and prune removes them with the photo. */
export const resizedRule: FileRule = { folder: "resized/", namedBy: "media", single: false }

export const nameIn = (rule: FileRule, key: string): string => key.slice(rule.folder.length).split("/", 1)[0] ?? ""

export const isContentFile = (key: string): boolean => fileRules.some(({ folder }) => key.startsWith(folder))

export const backupsFolder = "backups/"

export const archiveKey = (backupId: string): string => `${backupsFolder}${backupId}/backup.tar.gz`

export const uploadsFolder = "uploads/"

export const uploadFolder = (uploadId: string): string => `${uploadsFolder}${uploadId}/`

export const uploadPartKey = (uploadId: string, part: number): string =>
  uploadFolder(uploadId) + String(part).padStart(5, "0")

/** Pieces on their way into or out of an archive. */
export const scratchFolder = "scratch/"

/** Named by their hash, so an attempt that comes late cannot change what another has written. */
export const scratchKey = (runId: string, name: string): string => `${scratchFolder}${runId}/${name}`

/** How long an upload, and what a failed run left in the scratch folder, stay for another try. */
export const leftoversKeptMs = 7 * dayMs

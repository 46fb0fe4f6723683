import { List } from "@mantine/core"
import * as Effect from "effect/Effect"
import type { ArchiveSource } from "../../../../../src/services/site/backup/Restores.ts"
import { confirm } from "../../../shell/confirm.tsx"
import { site } from "../../api.ts"

const replacing = (
  <>
    <span>Everything on this site gives way to the archive: content, history and settings.</span>
    <List type="ordered" size="sm" spacing={4}>
      <List.Item>The archive is checked. If it is damaged, nothing changes.</List.Item>
      <List.Item>The site closes to visitors and editors.</List.Item>
      <List.Item>The site as it is now is backed up, so that you can return to it.</List.Item>
      <List.Item>It is cleared, the archive goes in, and it opens again.</List.Item>
    </List>
    <span>People here keep their accounts, and the archive's people are added.</span>
  </>
)

const filling =
  "The site is empty, so no content is lost. The archive is checked first. The site then closes while the archive's content, settings and people go in."

interface Archive {
  readonly source: ArchiveSource
  readonly name?: string
}

/** A refusal because the site has changed shows in the dialog, and pressing again then covers those changes too. */
const replace = (archive: Archive, target: { readonly seen?: number }) => {
  let { seen } = target
  return Effect.suspend(() =>
    site.restore.replace({ payload: { ...archive, confirm: "replace", ...(seen !== undefined && { seen }) } }),
  ).pipe(Effect.tapErrorTag("Conflict", () => Effect.map(site.restore.target(), (now) => (seen = now.seen))))
}

/** Whether this replaces anything is asked of the site just before the question is put. */
export const askToRestore = (archive: Archive, name: string, onSuccess: (started: { runId: string }) => void) =>
  Effect.map(site.restore.target(), ({ empty, ...target }) =>
    confirm({
      title: empty ? `Restore ${name}?` : `Replace the site with ${name}?`,
      onSuccess,
      ...(empty
        ? { consequence: filling, label: "Restore", harmless: true }
        : { consequence: replacing, label: "Replace the site", typed: "replace" }),
      action: empty ? site.restore.restore({ payload: archive }) : replace(archive, target),
    }),
  )

import { Anchor, Button, FileButton, Group, Paper, Table, Text } from "@mantine/core"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Archive, Download, Upload } from "lucide-react"
import { useRef } from "react"
import { Link } from "react-router"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import type { Run } from "../../../../../src/services/platform/Runs.ts"
import { Backup, ExportBackup } from "../../../../../src/services/site/backup/Backups.ts"
import { Restored } from "../../../../../src/services/site/backup/Restores.ts"
import { Figure, Figures, Notice } from "../../../shell/Figures.tsx"
import { Page } from "../../../shell/Page.tsx"
import { useAction, useRead } from "../../../shell/requests.ts"
import { saveFile } from "../../../shell/saveFile.ts"
import { Empty, Failure, Loaded } from "../../../shell/States.tsx"
import { formatDaily, formatTime, Time, toLocalInput } from "../../../shell/Time.tsx"
import { formatBytes } from "../../../shell/words.ts"
import { site, useCan } from "../../api.ts"
import { FollowedRun, resultOf, useFollowing } from "../FollowedRun.tsx"
import { blobOf, throughOutages, useUpload } from "../transfers.tsx"
import { askToRestore } from "./askToRestore.tsx"

const download = Effect.fnUntraced(function* ({ id, parts, createdAt }: Backup) {
  const blobs = yield* Effect.forEach(Arr.range(1, parts), (part) =>
    throughOutages(Effect.flatMap(site.backups.download({ params: { id }, query: { part } }), blobOf)),
  )
  saveFile(
    `backup-${toLocalInput(createdAt).replace("T", "-at-").replace(":", "")}.tar.gz`,
    new Blob(blobs, { type: "application/gzip" }),
  )
  yield* site.backups.copied({ params: { id } })
})

const RestoreButton = ({ id, name, label }: { id: string; name: string; label: string }) => {
  const { follow } = useFollowing()
  const ask = useAction(() => askToRestore({ source: { backup: id } }, name, follow))
  return (
    useCan()("restore") && (
      <Button variant="default" size="xs" loading={ask.isPending} onClick={() => ask.mutate()}>
        {label}
      </Button>
    )
  )
}

const lacking = ({ missingFiles }: Pick<Backup, "missingFiles">): string =>
  missingFiles.length === 0 ? "" : "Some files were not in the bucket."

const outcomeOf = (run: Run) => {
  const result = run.workflow === ExportBackup.name ? resultOf(Backup, run) : resultOf(Restored, run)
  if (result === undefined) return undefined
  const previous = "previous" in result && result.previous
  const held = ("held" in result && result.held) || 0
  return (
    <Notice
      tone={result.missingFiles.length + held > 0 ? "warning" : "good"}
      title={"previous" in result ? "The site is restored and open" : "The backup is made and verified"}
      actions={
        previous && <RestoreButton id={previous} name="what it held before" label="Return to the site as it was" />
      }
    >
      {counted(result.documents, "document")} and {counted(result.files, "file")}. {lacking(result)}
      {held > 0 && ` ${counted(held, "schedule")} will wait for someone to publish or schedule again.`}
      {"suspended" in result && " The backup's people cannot sign in until you let them in, under People."}
    </Notice>
  )
}

const Row = ({ backup }: { backup: Backup }) => {
  const { id, createdAt, documents, files, size, fileBytes, copiedAt } = backup
  const save = useAction(() => download(backup))
  return (
    <Table.Tr>
      <Table.Td>
        <Time at={createdAt} exact />
        <Text size="xs" c="dimmed">
          {counted(documents, "document")}, {counted(files, "file")}, {formatBytes(size + fileBytes)}
        </Text>
        <Text size="xs" c="red" style={{ overflowWrap: "anywhere" }}>
          {lacking(backup)}
        </Text>
      </Table.Td>
      <Table.Td visibleFrom="sm" c="dimmed">
        {copiedAt === null ? "Never" : <Time at={copiedAt} />}
      </Table.Td>
      <Table.Td>
        <Group gap="xs" justify="flex-end">
          <Button
            variant="default"
            size="xs"
            leftSection={<Download />}
            loading={save.isPending}
            onClick={() => save.mutate()}
          >
            Download
          </Button>
          <RestoreButton id={id} name={`the backup of ${formatTime(createdAt)}`} label="Restore" />
        </Group>
      </Table.Td>
    </Table.Tr>
  )
}

const Kept = ({ backups }: { backups: ReadonlyArray<Backup> }) => {
  const [latest] = backups
  const copied = backups.find(({ copiedAt }) => copiedAt !== null)
  if (latest === undefined) {
    return (
      <Empty icon={Archive} title="No backup yet" description="The first is made tonight, or when you ask for one." />
    )
  }
  return (
    <>
      <Figures>
        <Figure label="Last backup">
          <Time at={latest.createdAt} />
        </Figure>
        <Figure label="Its size">{formatBytes(latest.size + latest.fileBytes)}</Figure>
        <Figure label="Kept">{backups.length}</Figure>
        <Figure label="Outside copy from">{copied ? <Time at={copied.createdAt} /> : "None"}</Figure>
      </Figures>
      <Paper withBorder>
        <Table aria-label="Backups">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Made</Table.Th>
              <Table.Th visibleFrom="sm">Downloaded</Table.Th>
              <Table.Th ta="right">Actions</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {backups.map((backup) => (
              <Row key={backup.id} backup={backup} />
            ))}
          </Table.Tbody>
        </Table>
      </Paper>
      <Text size="sm" c="dimmed">
        Keep a download outside this account, as you would a secret: it holds drafts and password hashes.
      </Text>
    </>
  )
}

export default function Backups() {
  const can = useCan()
  const { follow } = useFollowing()
  const { upload, bar } = useUpload()
  const forgetFile = useRef<() => void>(null)
  const start = useAction(() => site.backups.start(), { onSuccess: follow })
  const fromFile = useAction(
    (file: File) =>
      Effect.flatMap(upload(file), (id) =>
        askToRestore({ source: { upload: id }, name: file.name }, `“${file.name}”`, follow),
      ),
    { inline: true },
  )
  const choose = (file: File | null) => file && fromFile.mutate(file, { onSettled: () => forgetFile.current?.() })
  const actions = (
    <>
      {can("restore") && (
        <FileButton resetRef={forgetFile} onChange={choose}>
          {(props) => (
            <Button {...props} variant="default" leftSection={<Upload />} loading={fromFile.isPending}>
              Restore from a file
            </Button>
          )}
        </FileButton>
      )}
      <Button loading={start.isPending} onClick={() => start.mutate()}>
        Back up now
      </Button>
    </>
  )
  const description = (
    <>
      One is made and verified each night at {formatDaily("03:00")}. To take back edits,{" "}
      <Anchor component={Link} to="/time-travel" inherit underline="always">
        time travel
      </Anchor>{" "}
      is gentler.
    </>
  )
  return (
    <Page title="Backups" description={description} actions={actions}>
      {bar}
      <Failure error={fromFile.error} />
      <FollowedRun title={({ workflow }) => (workflow === ExportBackup.name ? "Backup" : "Restore")}>
        {outcomeOf}
      </FollowedRun>
      <Loaded query={useRead(["backups"], site.backups.list())}>{({ backups }) => <Kept backups={backups} />}</Loaded>
    </Page>
  )
}

/** `pawl cron backup` and `restore`. Neither holds more than a few pages in memory. */
import * as Argument from "effect/cli/Argument"
import { chunksOf } from "effect/Array"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Flag from "effect/cli/Flag"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { sumOf, sumRestores } from "../../../lib/cron/Totals.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { maxRecordsPerRequest, Restored } from "../../../services/cron/api/BackupApi.ts"
import { BackupRecord } from "../../../services/cron/Backup.ts"
import { partialFile } from "../partialFile.ts"
import { cronClient } from "./control.ts"
import { firstLines, shortTime, show } from "./print.ts"

const shardsAtOnce = 4
/** Well under the Worker's 8 MiB, even with a record of the largest size on top. */
const maxRequestCharacters = 1_000_000

const Line = Schema.fromJsonString(BackupRecord)
const [encodeLine, decodeLine] = [Schema.encodeSync(Line), Schema.decodeEffect(Line)]

const inWords = ({ jobs, runs }: { jobs: number; runs: number }): string =>
  `${counted(jobs, "job")} and ${counted(runs, "run")}`

export const backup = Command.make(
  "backup",
  { out: Flag.String("out").pipe(Flag.withMetavar("FILE"), Flag.withDescription("Where to write it")) },
  Effect.fnUntraced(function* ({ out }) {
    const [fs, client, bar] = [yield* FileSystem, yield* cronClient, yield* (yield* Progress).bar]
    const partial = yield* partialFile(out)
    const file = yield* fs.open(partial, { flag: "a" })
    const counts = { jobs: 0, runs: 0 }
    let lines = 0
    const write = (records: ReadonlyArray<BackupRecord>) => {
      lines += records.length
      counts.jobs += sumOf(records, (record) => Number(record.kind === "job" && record.state.deletedAt === undefined))
      counts.runs += sumOf(records, (record) => (record.kind === "runs" ? record.runs.length : 0))
      const text = records.map((record) => `${encodeLine(record)}\n`).join("")
      return text === "" ? Effect.void : file.writeAll(new TextEncoder().encode(text))
    }
    let waiting: Array<{ after?: string }> = [{}]
    while (waiting.length > 0) {
      const [now = [], ...later] = chunksOf(waiting, shardsAtOnce)
      const pages = yield* Effect.forEach(now, (payload) => client.backup.page({ payload }), {
        concurrency: "unbounded",
      })
      yield* write(pages.flatMap(({ records }) => records))
      waiting = [...pages.flatMap(({ next }) => next.map((after) => ({ after }))), ...later.flat()]
      yield* bar.update({ label: "Jobs and runs backed up:", done: counts.jobs + counts.runs })
    }
    yield* write([{ kind: "end", lines }])
    yield* file.sync
    yield* fs.rename(partial, out)
    yield* (yield* Output).result({ file: out, ...counts }, `Wrote ${out}, with ${inWords(counts)}.`)
  }, Effect.scoped),
).pipe(Command.withDescription("Write the ledger and the run-time jobs to a file"))

/** An editor may add a byte order mark, carriage returns or a blank line, none of which matters. */
const recordsIn = (path: string) =>
  Stream.unwrap(FileSystem.useSync((fs) => fs.stream(path))).pipe(
    Stream.decodeText(),
    Stream.splitLines,
    Stream.zipWithIndex,
    Stream.filter(([line]) => line.trim() !== ""),
    Stream.mapEffect(([line, index]) =>
      Effect.mapBoth(decodeLine(line), {
        onSuccess: (record) => ({ record, size: line.length }),
        onFailure: () =>
          new CommandFailed({
            message:
              index === 0
                ? `${path} is not a backup that this version of \`pawl cron backup\` wrote.`
                : `${path} is damaged at line ${index + 1}.`,
          }),
      }),
    ),
  )

/** Reads the whole file first, so that nothing is restored from one that is damaged. */
const verify = Effect.fnUntraced(function* (path: string) {
  const { lines, first, last } = yield* Stream.runFold(
    recordsIn(path),
    (): { lines: number; first?: BackupRecord; last?: BackupRecord } => ({ lines: 0 }),
    ({ lines, first }, { record }) => ({ lines: lines + 1, first: first ?? record, last: record }),
  )
  if (first?.kind !== "pawl-cron-backup" || last?.kind !== "end" || last.lines !== lines - 1) {
    return yield* new CommandFailed({ message: `${path} is not a whole backup: lines are missing from it.` })
  }
  return { backup: { ledger: first.ledger, takenAt: first.takenAt }, lines }
})

export const restore = Command.make(
  "restore",
  { file: Argument.String("file").pipe(Argument.withDescription("What `pawl cron backup` wrote")) },
  Effect.fnUntraced(function* ({ file }) {
    const [client, bar] = [yield* cronClient, yield* (yield* Progress).bar]
    yield* bar.update({ label: "Checking the file" })
    const { backup, lines: total } = yield* verify(file)
    const parts: Array<Restored> = []
    let [records, characters, done] = [[] as Array<BackupRecord>, 0, 0]
    yield* Stream.runForEach(
      recordsIn(file),
      Effect.fnUntraced(function* ({ record, size }) {
        characters += size
        const isFull = records.push(record) === maxRecordsPerRequest || characters > maxRequestCharacters
        if (!isFull && record.kind !== "end") return
        parts.push(yield* client.backup.restore({ payload: { backup, records } }))
        ;[records, characters, done] = [[], 0, done + records.length]
        yield* bar.update({ label: "Restoring", done, total })
      }),
    )
    const result = sumRestores(parts)
    const lines = [
      `${counted(result.restored, "job")} restored from the backup of ${shortTime(backup.takenAt)}.`,
      result.kept > 0 && `Left as they are, since the ledger has newer word of them: ${result.kept}.`,
      "See what needs attention: pawl cron status",
    ]
    yield* show(Restored, result, lines.filter(Boolean).join("\n"))
    if (result.refused.length > 0) {
      const message = `${firstLines(result.refused.map((each) => each.message))}\nMend that and restore again, which is safe.`
      return yield* new CommandFailed({ message })
    }
  }, Effect.scoped),
).pipe(Command.withDescription("Bring back the ledger and the run-time jobs from a backup"))

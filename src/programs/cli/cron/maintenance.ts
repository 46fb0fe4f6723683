import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { NewWindow, Windows } from "../../../services/cron/api/WindowsApi.ts"
import { CatchUp, MaintenanceWindow } from "../../../services/cron/Holds.ts"
import { optionalFlag, timeFlag } from "../flags.ts"
import { cronClient, jobArgument, jobOrAll } from "./control.ts"
import { show, windowInWords } from "./print.ts"

const flags = {
  job: Argument.optional(jobArgument),
  app: optionalFlag(Flag.String("app"), "Every job of this app"),
  all: jobOrAll.all,
  from: Flag.optional(timeFlag("from", "When it begins (now by default)")),
  until: Flag.optional(timeFlag("until", "When it ends. A slot at this time runs")),
  catchUp: optionalFlag(
    Flag.Literals("catch-up", CatchUp.literals),
    "Which skipped slots run afterwards (none by default)",
  ),
  note: optionalFlag(Flag.String("note"), "The reason, for history and the audit trail"),
  end: optionalFlag(Flag.String("end"), "The id of a window to end now, or to call off"),
}

const list = Effect.gen(function* () {
  const listed = yield* (yield* cronClient).windows.list()
  yield* show(
    Windows,
    listed,
    listed.windows.map(windowInWords).join("\n") || "No maintenance window is open or planned.",
  )
})

export const maintenance = Command.make(
  "maintenance",
  flags,
  Effect.fnUntraced(function* ({ all, end, until, ...rest }) {
    const { windows } = yield* cronClient
    const given: Omit<NewWindow, "until"> = Record.getSomes<string, unknown>(rest)
    const describesOne = all || Option.isSome(until) || Object.keys(given).length > 0
    if (Option.isNone(end) && !describesOne) return yield* list
    if (Option.isSome(end)) {
      if (describesOne) return yield* new CommandFailed({ message: "Pass --end alone." })
      const ended = yield* windows.end({ params: { id: end.value } })
      return yield* show(MaintenanceWindow, ended, `The window ${ended.id} is over.`)
    }
    if (Option.isNone(until) || [all, given.job, given.app].filter(Boolean).length !== 1) {
      return yield* new CommandFailed({ message: "Name one job, or pass --app or --all, and say --until when." })
    }
    const opened = yield* windows.open({ payload: { ...given, until: until.value } })
    yield* show(MaintenanceWindow, opened, `${windowInWords(opened)}\nRuns under way go on.`)
  }),
).pipe(Command.withDescription("List maintenance windows, or hold back an app or a job for a time"))

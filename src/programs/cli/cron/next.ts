import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Output } from "../../../services/cli/Output.ts"
import { dialectNote, nextSlots, parseCadence } from "../../../lib/cron/Cadence.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { countFlag, timeFlag } from "../flags.ts"

export const next = Command.make(
  "next",
  {
    expression: Argument.String("expression").pipe(Argument.withDescription('In quotes, as in "17 3 * * MON"')),
    zone: Flag.String("tz").pipe(Flag.withDescription("An IANA time zone (UTC by default)"), Flag.withDefault("UTC")),
    from: Flag.optional(timeFlag("from", "List the slots strictly after this time (now by default)")),
    count: countFlag("count", "How many", 5, 10_000),
  },
  Effect.fnUntraced(function* ({ expression, zone, from, count }) {
    const output = yield* Output
    const cadence = yield* Effect.fromResult(parseCadence(expression, zone))
    const note = dialectNote(expression)
    if (note) yield* output.note(note)
    const slots = nextSlots(cadence, Option.getOrUndefined(from) ?? (yield* Clock.currentTimeMillis), count)
    const iso = (slot: number) => formatInstant(slot).replace(".000", "")
    const local = new Intl.DateTimeFormat("en-GB", { timeZone: zone, dateStyle: "full", timeStyle: "long" })
    const rows = slots.map((slot) => [iso(slot), output.paint("faint", local.format(slot))])
    yield* output.result(slots.map(iso), `${cadence.inWords()}\n${output.table([], rows)}`)
  }),
).pipe(Command.withDescription("List the next slots of a cron expression"))

/** A crontab as Vixie cron and its heirs read it (crontab(5)): a user's, or the system's with a user before each command. */
import * as Result from "effect/Result"
import { callIn, commandsOf, execJobIn } from "./Curl.ts"
import type { Found, Trigger } from "./Trigger.ts"

/** A day field that starts with `*` makes cron require both day fields, which Pawl writes with `+`. */
const translate = (written: string): string => {
  if (written === "@midnight") return "@daily"
  const fields = written.split(/\s+/)
  const [day = "*", , weekday = "*"] = fields.slice(2)
  const needsBoth = day !== "*" && weekday !== "*" && (day.startsWith("*") || weekday.startsWith("*"))
  return (needsBoth ? fields.with(4, `+${weekday}`) : fields).join(" ")
}

const preparation = /^(?:cd|test|\[|sleep|\.|source|export|command|exit|true)$/
const launcher =
  /^(?:\w+=.*|sudo|nice|ionice|env|exec|flock|timeout|chronic|(?:ba|z)?sh|(?:python|php|node|ruby|perl)[\d.]*|\d+\w?)$/

/** Nothing in the text says whether it has a user column. A bare word before a program is taken for one. */
const withoutUser = (words: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [first = "", second = ""] = words
  const isProgram = (word: string) => preparation.test(word) || launcher.test(word) || /^(?:curl|wget)$/.test(word)
  const isUser = /^[a-z_][\w-]*$/.test(first) && !isProgram(first) && (isProgram(second) || second.startsWith("/"))
  return isUser || first === "root" || first === "www-data" ? words.slice(1) : words
}

/** The program and its first argument, up to any option, whose value could be a password. */
const nameOf = (words: ReadonlyArray<string>): string => {
  const names = words.map((word) => word.replace(/^[^=]*\//, ""))
  const start = names.findIndex((word) => !launcher.test(word) && !/^-|\.lock$/.test(word))
  const [program = "job", argument = ""] = names.slice(Math.max(0, start))
  return [program, /^\w[\w.:-]*$/.test(argument) ? argument : ""].map((word) => word.replace(/\.\w+$/, "")).join(" ")
}

const workOf = (written: string): Omit<Trigger, "place" | "schedule"> => {
  // An unescaped % ends the command: the rest is its standard input.
  const command = written.replace(/(?<!\\)%.*/, "").replaceAll("\\%", "%")
  const [first = [], ...rest] = commandsOf(command)
  const [main = [], ...others] = [withoutUser(first), ...rest].filter(([name = ""]) => !preparation.test(name))
  return (
    (others.length === 0 ? callIn(main) : undefined) ?? { name: nameOf(main), command: written, id: execJobIn(main) }
  )
}

export const crontab = (text: string, defaultZone: string | undefined): Result.Result<Found, string> => {
  const [triggers, notes]: [Array<Trigger>, Array<string>] = [[], []]
  let timezone = defaultZone
  for (const [index, line] of text
    .split("\n")
    .map((each) => each.trim())
    .entries()) {
    const place = `line ${index + 1}`
    const [, variable, value] = /^(\w+)\s*=\s*["']?(.*?)["']?$/.exec(line) ?? []
    const [, written, command] = /^-?(@\w+|(?:\S+\s+){4}\S+)\s+(.+)$/.exec(line) ?? []
    if (variable === "CRON_TZ") {
      timezone = value || defaultZone
      notes.push(`${place}: CRON_TZ was followed, as cronie does. Debian's cron ignores it.`)
    } else if (variable === "TZ") notes.push(`${place}: TZ reaches the commands, and does not move their times.`)
    else if (line === "" || line.startsWith("#") || variable !== undefined) continue
    else if (written === undefined || command === undefined)
      return Result.fail(`${place}: expected five time fields and a command`)
    else if (written === "@reboot") notes.push(`${place}: @reboot has no slots, and was left out.`)
    else if (/^[\d*?][\d*?,/-]*\s/.test(command)) return Result.fail(`${place}: has more than cron's five time fields`)
    else triggers.push({ place, schedule: translate(written), timezone, scheduler: "cron", ...workOf(command) })
  }
  if (triggers.some((trigger) => trigger.timezone === undefined)) {
    notes.push("cron keeps its machine's time, which was taken to be UTC. Give --tz if it is not.")
  }
  return Result.succeed({ triggers, notes })
}

/** Many scheduled commands only call a route with curl or wget. Then the route, its headers and its body are in the file. */
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

import { parseJson } from "../../../../fence/src/protocol.ts"
import { Method } from "../../../services/cron/JobsFile.ts"
import { reservedHeader } from "../CheckJob.ts"
import type { Trigger } from "./Trigger.ts"

export type Call = Pick<Trigger, "path" | "host" | "method" | "headers" | "body" | "notes">

/** A comment, a redirection, the end of a command, or a word. */
const token =
  /#.*|(?<redirection>[\d&]?[<>]+&?)|(?<end>[;&|()\n])|(?<word>(?:'[^']*'|"(?:\\[^]|[^"\\])*"|\$\([^()]*\)|\\.|[^\s'"\\;&|()<>])+)/g

const unquoted = (word: string): string =>
  word.replace(
    /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\(.)/g,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  )

/** The words of each command of a script, without redirections. Nothing is expanded: a variable stays as `$NAME`. */
export const commandsOf = (script: string): Array<Array<string>> => {
  const commands: Array<Array<string>> = [[]]
  let isTarget = false
  const plain = script.replaceAll("\\\n", " ").replace(/\$\{[^}]*\}*/g, "$$VARIABLE")
  for (const { groups: { redirection, end, word } = {} } of plain.matchAll(token)) {
    if (word !== undefined && !isTarget) commands.at(-1)?.push(unquoted(word))
    if (end !== undefined) commands.push([])
    isTarget = redirection !== undefined
  }
  return commands.filter((words) => words.length > 0)
}

const curlOptions: Record<string, string> = {
  X: "request",
  H: "header",
  d: "data",
  A: "user-agent",
  u: "user",
  F: "form",
  b: "cookie",
}
const takesValue =
  /^(?:request|method|header|data(?:-\w+)?|json|(?:post|body)-(?:data|file)|user-agent|user|form|cookie)$/

/** The options that shape the request, by their long names. Short ones may be joined, as in `-sXPOST`. */
const optionsOf = (words: ReadonlyArray<string>, isCurl: boolean): Array<readonly [string, string]> =>
  words.flatMap((word, index) => {
    const short = isCurl ? /^-[sSfLkviNg]*([XHdAuFb])(.+)?$/s.exec(word) : null
    const [, name = "", joined] = short ?? /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? []
    const long = short ? (curlOptions[name] ?? "") : name
    return takesValue.test(long) ? [[long, joined ?? words[index + 1] ?? ""] as const] : []
  })

const isVariable = (text: string): boolean => /[$`]/.test(text)

/** The jobs file is committed, so a value under such a name stays out of it. */
const secretName = /key|token|secret|auth|cookie|pass|signature/i

const headersIn = (options: ReturnType<typeof optionsOf>) => {
  const [headers, notes]: [Record<string, string>, Array<string>] = [{}, []]
  for (const [option, text] of options) {
    const line = { header: text, "user-agent": `user-agent:${text}`, user: "authorization:", cookie: "cookie:" }[option]
    if (line === undefined) continue
    const [, name = "", value = ""] = /^([\w-]*):?(.*)$/s.exec(line) ?? []
    const key = name.toLowerCase()
    if (key === "authorization")
      notes.push("Pawl sends the app's CRON_SECRET as the bearer, in place of its Authorization.")
    else if (key === "" || reservedHeader.test(key))
      notes.push(`Its header ${name || "from a variable or file"} was left out.`)
    else if (isVariable(value) || secretName.test(key)) {
      notes.push(
        `Its header ${name} is a secret or a variable: name it in the app's "secretHeaders", or set it in "headers".`,
      )
    } else headers[key] = value.trim()
  }
  return { headers, notes }
}

export const callIn = ([program = "", ...words]: ReadonlyArray<string>): Call | undefined => {
  const tool = /(?:^|\/)(curl|wget)$/.exec(program)?.[1]
  const options = optionsOf(words, tool === "curl")
  const urls = words
    .filter((word) => !options.some(([, value]) => value === word))
    .map((word) => /^(?:--url=)?(?<host>https?:\/\/[^/]+|\$\w+)(?<path>\/[^\s$#`]*)$/.exec(word)?.groups)
    .filter(Predicate.isNotUndefined)
  const [url] = urls
  if (tool === undefined || url === undefined || urls.length > 1) return undefined

  const { headers, notes } = headersIn(options)
  const parts = options.filter(([name]) => /data|json|file|form/.test(name))
  const text = parts.map(([, value]) => value).join("&")
  const named = options.findLast(([name]) => name === "request" || name === "method")?.[1].toUpperCase()
  const isQuery = words.includes("-G") || words.includes("--get")
  const method = Schema.is(Method)(named) ? named : parts.length > 0 && !isQuery ? "POST" : undefined
  const isLiteral = parts.every(([name, value]) => !/urlencode|file|form/.test(name) && !value.startsWith("@"))
  const hasBody =
    text !== "" && isLiteral && !isVariable(text) && !secretName.test(text) && !isQuery && method !== "GET"
  if (text !== "" && !hasBody)
    notes.push('Its data could not be taken, or may hold a secret: add what the route needs to "body" or the path.')
  if (hasBody)
    headers["content-type"] ??= parts[0]?.[0] === "json" ? "application/json" : "application/x-www-form-urlencoded"
  const json = hasBody && headers["content-type"]?.includes("json") ? parseJson(text) : undefined
  return {
    path: url.path,
    host: isVariable(url.host ?? "") ? undefined : url.host?.replace(/^.*(?:\/\/|@)/, ""),
    method,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    body: hasBody ? (typeof json === "object" && json !== null ? (json as Schema.Json) : text) : undefined,
    notes: [`${url.path} was taken from the ${tool} command.`, ...notes],
  }
}

/** The call, if it is all that a script does. */
export const onlyCallIn = (script: string): Call | undefined => {
  const [words = [], ...others] = commandsOf(script).filter(([name = ""]) => !["set", "exit", "true"].includes(name))
  return others.length === 0 ? callIn(words) : undefined
}

/** The job of a command that `pawl cron exec` already fences. */
export const execJobIn = (words: ReadonlyArray<string>): string | undefined =>
  /\bpawl(?:\.js)? cron exec (?:--\w+[ =]\S+ )*(\w[\w.-]*)/.exec(words.join(" "))?.[1]

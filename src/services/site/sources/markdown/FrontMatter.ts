/** The head of a Markdown file in YAML, TOML or JSON, and the many names that generators give to the same facts. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Toml from "smol-toml"
import * as Yaml from "yaml"
import { readDate, type WrittenDate } from "../Dates.ts"

export type Format = "yaml" | "toml" | "json"
export type Data = Readonly<Record<string, unknown>>

const parseYaml = (text: string, firstLine: number): Result.Result<unknown, string> => {
  const document = Yaml.parseDocument(text, { prettyErrors: false, merge: true })
  const [error] = document.errors
  if (error)
    return Result.fail(`line ${firstLine + text.slice(0, error.pos[0]).split("\n").length - 1}: ${error.message}`)
  // `title: 1.10` and `slug: 007` are text that a number would spoil.
  Yaml.visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source
    },
  })
  return Result.try({ try: (): unknown => document.toJS(), catch: String })
}

/** `firstLine` is the line of the file on which `text` starts. */
export const parseData = (text: string, format: Format, firstLine = 1): Result.Result<Data, string> =>
  Result.flatMap(
    format === "toml"
      ? Result.try({
          try: (): unknown => Toml.parse(text),
          catch: (error) =>
            error instanceof Toml.TomlError
              ? `line ${firstLine + error.line - 1}: ${error.message.split("\n")[0]}`
              : String(error),
        })
      : parseYaml(text, firstLine),
    (data) => {
      if (data === null) return Result.succeed({})
      return Predicate.isObject(data)
        ? Result.succeed(data)
        : Result.fail(`line ${firstLine}: expected names with values`)
    },
  )

interface Split {
  readonly head?: { readonly text: string; readonly format: Format; readonly firstLine: number }
  readonly body: string
}

const fences = [
  { open: /^\s*\+\+\+[ \t]*\n/, close: /^\+\+\+[ \t]*$/m, format: "toml" },
  { open: /^\s*---[ \t]*toml[ \t]*\n/, close: /^---[ \t]*$/m, format: "toml" },
  { open: /^\s*---[ \t]*(?:ya?ml|json)?[ \t]*\n/, close: /^(?:---+|\.\.\.)[ \t]*$/m, format: "yaml" },
] as const

export const splitFile = (file: string): Result.Result<Split, string> => {
  const text = file.replace(/\r\n?/g, "\n")
  const bodyOf = (rest: string) => rest.replace(/^(?:[ \t]*\n)+/, "")
  for (const { open, close, format } of fences) {
    const opening = open.exec(text)?.[0]
    if (opening === undefined) continue
    const rest = text.slice(opening.length)
    const closing = close.exec(rest)
    if (closing === null) return Result.fail(`line 1: the front matter that opens with ${opening.trim()} never closes`)
    return Result.succeed({
      head: { text: rest.slice(0, closing.index), format, firstLine: opening.split("\n").length },
      body: bodyOf(rest.slice(closing.index + closing[0].length)),
    })
  }
  // Read as a body, it would publish a draft.
  if (/^\s*---[ \t]*(?:js|javascript|node)\b/.test(text))
    return Result.fail("line 1: JavaScript front matter is not run")
  const json = /^\{\s*"[^]*?^\}[ \t]*$/m.exec(text)
  return Result.succeed(
    json?.index === 0
      ? { head: { text: json[0], format: "json", firstLine: 1 }, body: bodyOf(text.slice(json[0].length)) }
      : { body: text },
  )
}

const plainName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "")

const asText = (value: unknown): string | undefined => {
  if (value instanceof Date) return value.toISOString()
  if (Predicate.isObject(value)) return asText(value.name ?? value.src ?? value.url ?? value.image ?? value.path)
  if (Array.isArray(value)) return asText(value[0])
  return ["string", "number", "boolean"].includes(typeof value) ? String(value).trim() || undefined : undefined
}

const flags: Readonly<Record<string, boolean>> = {
  true: true,
  yes: true,
  y: true,
  on: true,
  1: true,
  false: false,
  no: false,
  n: false,
  off: false,
  0: false,
}

/** Looks values up by any of several names, whatever their case, and remembers what it could not read. */
export class Facts {
  readonly problems: Array<string> = []
  readonly #values = new Map<string, { readonly name: string; readonly value: unknown }>()
  readonly #asked = new Set<string>()

  constructor(data: Data) {
    // Zola keeps tags under `taxonomies`; Zola and Hugo keep a site's own names under `extra` and `params`.
    const { extra, params, taxonomies, ...rest } = data
    for (const table of [extra, params, taxonomies, rest].filter(Predicate.isObject)) {
      for (const [name, value] of Object.entries(table)) {
        if (value !== null && value !== "") this.#values.set(plainName(name), { name, value })
      }
    }
  }

  #find(names: ReadonlyArray<string>) {
    const plain = names.map(plainName)
    for (const name of plain) this.#asked.add(name)
    return plain.map((name) => this.#values.get(name)).find((found) => found !== undefined)
  }

  value(...names: ReadonlyArray<string>): unknown {
    return this.#find(names)?.value
  }

  text(...names: ReadonlyArray<string>): string | undefined {
    return asText(this.value(...names))
  }

  /** A list, or one text to be split at `separator`. */
  list(names: ReadonlyArray<string>, separator?: RegExp): Array<string> {
    const values = names.flatMap((name) => {
      const value = this.value(name)
      return typeof value === "string" && separator ? value.split(separator) : value
    })
    return [...new Set(values.flatMap((value) => asText(value) ?? []))]
  }

  /** Whether the value is a yes or a no, as opposed to a date or an address. */
  isFlag(name: string): boolean {
    return Object.hasOwn(flags, this.text(name)?.toLowerCase() ?? "")
  }

  flag(name: string): boolean | undefined {
    const text = this.text(name)
    if (text === undefined || this.isFlag(name)) return flags[text?.toLowerCase() ?? ""]
    this.problems.push(`${name}: "${text}" is neither true nor false`)
    return undefined
  }

  date(names: ReadonlyArray<string>, timeZone: string | undefined): WrittenDate | undefined {
    const found = this.#find(names)
    const text = asText(found?.value)
    // Eleventy's words for times that only the file system or git knows, and Hugo's empty date.
    if (text === undefined || /^(?:(?:git )?(?:created|last modified)$|000[01]-)/i.test(text)) return undefined
    const date = readDate(text, timeZone)
    if (Result.isFailure(date)) this.problems.push(`${found?.name}: "${text}" ${date.failure}`)
    return Result.getOrUndefined(date)
  }

  /** The names that nothing has asked for. */
  unused(): Array<string> {
    return [...this.#values].flatMap(([plain, { name }]) => (this.#asked.has(plain) ? [] : name))
  }
}

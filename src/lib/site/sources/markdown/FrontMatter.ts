/** The head of a Markdown file in its several formats, and the many names that generators give to the same facts. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Toml from "smol-toml"
import * as Yaml from "yaml"
import { readDate, type WrittenDate } from "../../Dates.ts"

export type Format = "yaml" | "toml" | "json" | "lines" | "script"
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

/** Pelican's `Name: value` and Org's `#+NAME: value`, where a value is the rest of its line. Org has `[]` for a list. */
const parseLines = (text: string): Data =>
  Object.fromEntries(
    text.matchAll(/^(#\+)?([\w-]+)(\[\])?:(.*(?:\n {4}.*)*)/gm).map(([, org, name = "", list, written = ""]) => {
      const value = written.replace(/\s+/g, " ").trim()
      if (list) return [name, value.split(" ")]
      return [name, org ? value.replace(/^[<[](\d{4}-\d\d-\d\d)(?: \p{L}+)?(.*)[>\]]$/u, "$1$2") : value]
    }),
  )

/** JavaScript is not run, but a name with a plain text or flag can be read without running it. */
const parseScript = (text: string): Data =>
  Object.fromEntries(
    text
      .matchAll(/\b(\w+)["']?\s*[:=]\s*(?:(true|false)|"([^"\n]*)"|'([^'\n]*)')\s*(?=[,;}\n])/g)
      .map(([, name, flag, double, single]) => [name, flag ?? double ?? single]),
  )

/** `firstLine` is the line of the file on which `text` starts. */
export const parseData = (text: string, format: Format, firstLine = 1): Result.Result<Data, string> => {
  if (format === "lines") return Result.succeed(parseLines(text))
  if (format === "script") return Result.succeed(parseScript(text))
  return Result.flatMap(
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
        // Of two spellings of `draft` that disagree, the one that hides the file counts.
        if (plainName(name) === "draft" && this.peek(name) === true) continue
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

  /** Looks at a value without counting it as used. */
  peek(name: string): unknown {
    return this.#values.get(plainName(name))?.value
  }

  entries(): Array<readonly [name: string, value: unknown]> {
    return [...this.#values.values()].map(({ name, value }) => [name, value])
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
    return [...new Set(values.flat().flatMap((value) => asText(value) ?? []))]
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

export const table = (value: unknown): Facts => new Facts(Predicate.isObject(value) ? value : {})

export const tables = (value: unknown): Array<Data> => [value].flat().filter(Predicate.isObject)

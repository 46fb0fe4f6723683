/** From bytes to a package whose signature holds and whose manifest fits its files. The CLI and the site read alike. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { lineAt, parseJsonc } from "../../../lib/platform/Jsonc.ts"
import { digestOf, readArchive, refuse } from "../../../lib/site/packages/Archive.ts"
import { problemWith } from "../../../lib/site/packages/ThemeSettings.ts"
import { builtInBlocks } from "../../../services/site/model/Blocks.ts"
import { Manifest, settingOfHost, settingTypes } from "../../../services/site/packages/Manifest.ts"
import {
  blockPath,
  type Files,
  manifestPath,
  packageLimits,
  textOf,
} from "../../../services/site/packages/PackageFiles.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { signerOf } from "./signatures.ts"

export interface Candidate {
  readonly manifest: Manifest
  readonly files: Files
  readonly digest: string
  /** Null if it comes with Pawl. */
  readonly key: string | null
}

function* repeats(what: string, names: ReadonlyArray<string>): Generator<string> {
  for (const [index, name] of names.entries())
    if (names.indexOf(name) < index) yield `The ${what} "${name}" is there twice`
}

function* problemsIn(manifest: Manifest, files: Files): Generator<string> {
  const { id, kind, main, events, permissions, settings, blocks } = manifest
  const needsCode = [events, permissions.capabilities, permissions.hosts, kind === "theme" ? [] : settings].some(
    ({ length }) => length > 0,
  )
  if (id === defaultThemeId) yield `The id "${id}" is Pawl's own`
  if (kind === "theme" && (main !== undefined || needsCode || blocks.length > 0)) {
    yield "Only a plugin may have blocks, main, events or permissions"
  }
  if (main === undefined && needsCode) yield 'Events, permissions and settings need code, which "main" names'
  if (main !== undefined && !(main.endsWith(".js") && files.has(main))) yield `"main": there is no .js file ${main}`
  for (const name of permissions.hosts.map(settingOfHost)) {
    if (name !== undefined && !settings.some((setting) => setting.name === name && setting.type === "url")) {
      yield `The host "setting:${name}" needs a setting of that name, of the type url`
    }
  }
  for (const setting of settings) {
    const { name, type, options } = setting
    const types: ReadonlyArray<string> = settingTypes[kind]
    if (!types.includes(type)) yield `The setting "${name}" of a ${kind} must have one of the types ${types.join(", ")}`
    if (kind === "plugin" && setting.default !== undefined)
      yield `The setting "${name}" of a plugin can have no default`
    if (kind === "theme" && setting.required)
      yield `The setting "${name}" of a theme cannot be required. Give it a default`
    if (type === "select" && !options?.length) yield `The select "${name}" needs "options"`
    const problem = setting.default !== undefined && problemWith(setting, setting.default)
    if (problem) yield `The default of "${name}": ${problem}`
  }
  yield* repeats(
    "setting",
    settings.map(({ name }) => name),
  )
  yield* repeats(
    "block",
    blocks.map(({ type }) => type),
  )
  for (const { type, fields } of blocks) {
    if (builtInBlocks.some((own) => own.type === type)) yield `The block "${type}" is Pawl's own`
    if (!files.has(blockPath(type))) yield `The block "${type}" needs the file ${blockPath(type)}`
    yield* repeats(
      `block ${type}'s field`,
      fields.map(({ name }) => name),
    )
    for (const field of fields) {
      if (field.multiple && field.type !== "media") yield `"${field.name}" cannot be multiple: only media can`
      if (field.type === "select" && !field.options?.length) yield `The select "${field.name}" needs "options"`
    }
  }
}

const formatIssues = SchemaIssue.makeFormatterStandardSchemaV1({
  leafHook: (issue) => (issue._tag === "UnexpectedKey" ? "There is no such key" : SchemaIssue.defaultLeafHook(issue)),
})

const explain = ({ issue }: Schema.SchemaError): string => {
  const all = formatIssues(issue).issues.map(({ path = [], message }) => ({
    place: path.map((key) => String(typeof key === "object" ? key.key : key)).join("."),
    message,
  }))
  // The format is checked first, or a newer one would be refused for its unknown keys instead.
  const { place = "", message = "" } = all.find(({ place }) => place === "format") ?? all[0] ?? {}
  return place === "" ? message : `"${place}": ${message}`
}

export const manifestOf = Effect.fnUntraced(function* (files: Files) {
  const file = files.get(manifestPath)
  if (file === undefined) return yield* refuse(`The package has no ${manifestPath} at its top.`)
  const invalid = (cause: string) => refuse(`${manifestPath}: ${cause.slice(0, 400)}`)
  if (file.length > packageLimits.manifestBytes)
    return yield* invalid(`It is over ${packageLimits.manifestBytes} bytes`)
  if (file.includes(0)) return yield* invalid("It is not UTF-8 text; save it as UTF-8")
  const source = textOf(file)
  const json = yield* Effect.fromResult(parseJsonc(source)).pipe(
    Effect.mapError(({ offset, problem }) => invalid(`${problem}, on line ${lineAt(source, offset)}`)),
  )
  const manifest = yield* Schema.decodeUnknownEffect(Manifest)(json, { onExcessProperty: "error", errors: "all" }).pipe(
    Effect.mapError((error) => invalid(explain(error))),
  )
  const [problem] = problemsIn(manifest, files)
  return problem === undefined ? manifest : yield* invalid(problem)
})

export const candidateOf = (files: Files, key: string | null) =>
  Effect.map(manifestOf(files), (manifest): Candidate => ({ manifest, files, digest: digestOf(files), key }))

export const readPackage = Effect.fnUntraced(function* (archive: Uint8Array) {
  const files = yield* readArchive(archive)
  return yield* candidateOf(files, yield* signerOf(files))
})

/** What a package says about itself, in `pawl-package.jsonc`. docs/themes-and-plugins.md describes each key. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { FieldType, fieldTypes } from "../../../lib/site/fields/FieldTypes.ts"

const text = (maxLength: number) => Schema.String.check(Schema.isMaxLength(maxLength))
const matching = (pattern: RegExp, message: string) => Schema.String.check(Schema.isPattern(pattern, { message }))
const orElse = <S extends Schema.Top>(schema: S, fallback: S["Encoded"]) =>
  schema.pipe(Schema.withDecodingDefaultKey(Effect.succeed(fallback)))
const listOf = <S extends Schema.Top>(item: S, maxLength: number) =>
  orElse(Schema.Array(item).check(Schema.isMaxLength(maxLength)), [])

export const PackageId = matching(
  /^[a-z][a-z0-9-]{0,49}$/,
  "Expected small letters, digits and hyphens, as in my-theme",
)

const Name = matching(/^[a-z][a-zA-Z0-9_]{0,49}$/, "Expected one word that begins with a small letter, as in altText")
const Label = text(100).check(Schema.isMinLength(1))

export const EventType = Schema.Literals([
  "published",
  "unpublished",
  "restored",
  "changed",
  "submitted",
  "approved",
  "approval-voided",
  "changes-requested",
  "commented",
  "release.scheduled",
  "release.held",
  "release.published",
  "release.undone",
])
export type EventType = typeof EventType.Type

/** Each capability, and what it lets a plugin do. */
export const capabilities = {
  documents: "read each document that is published",
  memory: "keep up to 64 KiB of notes between events",
} as const

export const Capability = Schema.Literals(Object.keys(capabilities) as Array<keyof typeof capabilities>)
export type Capability = typeof Capability.Type

/** A host's name, or `setting:<name>` for the host of the address that the admin gives in that setting. */
const Host = matching(
  /^(?:setting:\w{1,50}|[a-z0-9][a-z0-9.-]{0,252})$/,
  "Expected a host such as api.example.org, with no scheme, port or path, or setting:<name>",
)

export const settingOfHost = (host: string): string | undefined => /^setting:(.*)/.exec(host)?.[1]

/** What a plugin asks for, or the part of it that an admin has granted. */
export const Permissions = Schema.Struct({ capabilities: listOf(Capability, 10), hosts: listOf(Host, 20) })
export type Permissions = typeof Permissions.Type

export const noPermissions: Permissions = { capabilities: [], hosts: [] }

export const namesIn = ({ capabilities, hosts }: Permissions): ReadonlyArray<string> => [...capabilities, ...hosts]

export const inBoth = (a: Permissions, b: Permissions): Permissions => ({
  capabilities: a.capabilities.filter((capability) => b.capabilities.includes(capability)),
  hosts: a.hosts.filter((host) => b.hosts.includes(host)),
})

/** Each completes "It may …". */
export const describeHost = (host: string): string => {
  const setting = settingOfHost(host)
  return `send requests to ${setting === undefined ? host : `the host in its setting "${setting}"`}`
}

export const describePermissions = (permissions: Permissions): ReadonlyArray<string> => [
  ...permissions.capabilities.map((capability) => capabilities[capability]),
  ...permissions.hosts.map(describeHost),
]

const input = { name: Name, label: Label, required: orElse(Schema.Boolean, false) }

const BlockField = Schema.Struct({
  ...input,
  type: Schema.Literals(FieldType.literals.filter((type) => !fieldTypes[type].notInBlocks)),
  options: Schema.optionalKey(Schema.Array(Label).check(Schema.isMaxLength(50))),
  multiple: Schema.optionalKey(Schema.Boolean),
})

const BlockDefinition = Schema.Struct({
  type: PackageId,
  label: Label,
  description: orElse(text(500), ""),
  fields: listOf(BlockField, 30),
})

export const settingTypes = {
  plugin: ["text", "url", "secret"],
  theme: ["text", "longText", "url", "number", "boolean", "select", "color", "media"],
} as const

/** The value of a `secret` is given to the plugin and to nobody else. */
export const SettingDefinition = Schema.Struct({
  ...input,
  help: orElse(text(500), ""),
  type: Schema.Literals([...settingTypes.theme, "secret"]),
  /** These two are for themes. */
  options: Schema.optionalKey(Schema.Array(Label).check(Schema.isMaxLength(50))),
  default: Schema.optionalKey(Schema.Union([text(2_000), Schema.Finite, Schema.Boolean])),
})
export type SettingDefinition = typeof SettingDefinition.Type

export const manifestFormat = 1

export const Manifest = Schema.Struct({
  format: Schema.Literal(manifestFormat).annotate({ message: `This release of Pawl reads format ${manifestFormat}` }),
  kind: Schema.Literals(["theme", "plugin"]),
  id: PackageId,
  name: Label,
  version: matching(/^\d{1,9}\.\d{1,9}\.\d{1,9}(?:[-+][\w.+-]{1,40})?$/, "Expected a version such as 1.0.0"),
  description: orElse(text(1_000), ""),
  blocks: listOf(BlockDefinition, 30),
  /** The module that receives events. A package without one runs no code. */
  main: Schema.optionalKey(text(200)),
  events: listOf(EventType, EventType.literals.length),
  permissions: orElse(Permissions, {}),
  settings: listOf(SettingDefinition, 50),
})
export type Manifest = typeof Manifest.Type

/** An Ed25519 public key, as `pawl package keygen` prints it. */
export const PublicKey = matching(/^ed25519:[0-9a-f]{64}$/, "Expected a public key: ed25519: and 64 hexadecimal digits")

/** Why a grant is refused, if it names more than the manifest asks for. */
export const notAskedFor = (names: ReadonlyArray<string>, { id, permissions }: Manifest): string | undefined => {
  const asked = namesIn(permissions)
  const excess = names.find((name) => !asked.includes(name))
  return excess && `${id} does not ask for "${excess}". It asks for: ${asked.join(", ") || "nothing"}.`
}

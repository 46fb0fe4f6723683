/** What `install` and `packages` both read from the command line. */
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { type Manifest, notAskedFor, type Permissions } from "../../../services/site/packages/Manifest.ts"

export const settingHelp = "NAME=VALUE, or NAME=@FILE to keep a secret out of the shell's history"

export const readSettings = Effect.fnUntraced(function* (pairs: ReadonlyArray<string>) {
  const settings: Record<string, string> = {}
  for (const pair of pairs) {
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(pair) ?? []
    if (name === undefined) return yield* new CommandFailed({ message: `A setting is written ${settingHelp}.` })
    settings[name] = value.startsWith("@") ? yield* (yield* FileSystem).readFileString(value.slice(1)) : value
  }
  return settings
})

export const withoutFlag = Flag.String("without").pipe(
  Flag.withDescription("A capability or host to withhold; may be repeated"),
  Flag.atLeast(0),
)

export const except = ({ capabilities, hosts }: Permissions, names: ReadonlyArray<string>): Permissions => ({
  capabilities: capabilities.filter((name) => !names.includes(name)),
  hosts: hosts.filter((name) => !names.includes(name)),
})

/** A misspelt name would otherwise grant what it was meant to withhold. */
export const askedWithout = (manifest: Manifest, withheld: ReadonlyArray<string>) => {
  const message = notAskedFor(withheld, manifest)
  return message ? Effect.fail(new CommandFailed({ message })) : Effect.succeed(except(manifest.permissions, withheld))
}

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import type { Inspection, PackageDetail } from "../../../services/site/api/PackagesApi.ts"
import { untrusted } from "../../../services/site/packages/Grants.ts"
import { Installed, PackageRefused, type PackageSource } from "../../../services/site/packages/InstallPackage.ts"
import { describePermissions, namesIn, noPermissions } from "../../../services/site/packages/Manifest.ts"
import { manifestPath } from "../../../services/site/packages/PackageFiles.ts"
import { bulleted, titleOf } from "../package/describe.ts"
import { readPackageFile } from "../package/folder.ts"
import { siteClient } from "./client.ts"
import { lacksOf } from "./packages.ts"
import { askedWithout, except, readSettings, settingHelp, withoutFlag } from "./pluginInput.ts"
import { waitForRun } from "./waitForRun.ts"

const client = Effect.map(siteClient, ({ packages }) => packages)

const sourceOf = Effect.fnUntraced(function* (named: string) {
  if (/^\w+:\/\//.test(named)) return { url: named }
  const isFolder = Effect.orElseSucceed((yield* FileSystem).exists(`${named}/${manifestPath}`), () => false)
  if (/^[a-z][a-z0-9-]*$/.test(named) && !(yield* isFolder)) return { shipped: named }
  return yield* (yield* client).upload({ payload: yield* readPackageFile(named) })
})

/** What was withheld from the installed version stays withheld, and only what is new needs a yes. */
const agreeOnGrant = Effect.fnUntraced(function* (
  { manifest, signer, installed }: Inspection,
  without: ReadonlyArray<string>,
  yes: boolean,
) {
  const had = namesIn(installed?.granted ?? noPermissions)
  const withheld = namesIn(except(installed?.manifest.permissions ?? noPermissions, had))
  const grant = except(yield* askedWithout(manifest, without), withheld)
  const added = describePermissions(except(grant, had))
  if (added.length > 0) {
    const question = `The ${titleOf(manifest)}, from ${signer?.name ?? "Pawl"}, asks to:${bulleted(added)}\nAllow that?`
    yield* (yield* Confirmation).confirm(question, { yes })
  }
  return added.length > 0 || without.length > 0 ? { grant } : {}
})

const nextStep = ({ id, manifest, active }: PackageDetail): string => {
  if (active) return ""
  return manifest.kind === "theme"
    ? `\nTo look at it: pawl site packages preview ${id}\nTo switch to it: pawl site packages activate ${id}`
    : `\nIt is disabled. To enable it: pawl site packages enable ${id}`
}

export const install = Command.make(
  "install",
  {
    named: Argument.String("package").pipe(
      Argument.withDescription("A file, an HTTPS address, or what comes with Pawl: gazette, blocks or webhooks"),
    ),
    set: Flag.String("set").pipe(Flag.withDescription(`${settingHelp}; may be repeated`), Flag.atLeast(0)),
    without: withoutFlag,
    yes: yesFlag,
  },
  Effect.fnUntraced(function* ({ named, set, without, yes }) {
    const api = yield* client
    const settings = yield* readSettings(set)
    const source: PackageSource = yield* sourceOf(named)
    const inspection = yield* api.inspect({ payload: { source } })
    const { signer, obstacles, digest } = inspection
    if (signer?.name === null) return yield* new PackageRefused(untrusted(signer.key))
    if (obstacles[0] !== undefined) return yield* new CommandFailed({ message: obstacles[0] })

    const agreed = yield* agreeOnGrant(inspection, without, yes)
    const { runId } = yield* api.install({ payload: { source, digest, ...agreed } })
    const result = yield* waitForRun(runId, Installed)
    const done = `Installed the ${titleOf(result)}.`
    if (set.length > 0) {
      yield* Effect.catchTag(
        api.save({ params: result, payload: { settings } }),
        ["BadRequest", "Conflict"],
        ({ message }) => new CommandFailed({ message: `${done} Its settings were not saved: ${message}` }),
      )
    }
    const detail = (yield* api.list()).packages.find(({ id }) => id === result.id)
    const lines = detail ? [done + nextStep(detail), ...(yield* lacksOf(detail))] : [done]
    yield* (yield* Output).result(result, lines.join("\n"))
  }),
).pipe(Command.withDescription("Install or upgrade a theme or a plugin"))

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { isLimited, noFieldForBlocks, withheldFrom } from "../../../lib/site/packages/Shortcomings.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Endpoints } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import type { PackageDetail, PluginEdits } from "../../../services/site/api/PackagesApi.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import { describePermissions, namesIn } from "../../../services/site/packages/Manifest.ts"
import { withAdvice } from "../explain.ts"
import { bulleted } from "../package/describe.ts"
import { siteClient } from "./client.ts"
import { askedWithout, readSettings, settingHelp, withoutFlag } from "./pluginInput.ts"

const client = Effect.map(siteClient, ({ packages }) => packages)
const id = Argument.String("id").pipe(Argument.withDescription("As `pawl site packages` lists it"))
const say = (value: unknown, text: string) => Output.use((output) => output.result(value, text))

type Collections = ReadonlyArray<Collection>

const readCollections = Effect.flatMap(siteClient, (site) =>
  Effect.map(site.collections.list(), (all) => all.collections),
)

const stateOf = (installed: PackageDetail, collections: Collections): string => {
  const { manifest, active, paused } = installed
  if (manifest.kind === "theme") return active ? "active" : "inactive"
  if (!active) return "disabled"
  return paused !== null ? "paused" : isLimited(installed, collections) ? "limited" : "enabled"
}

/** What an enabled plugin lacks, a sentence each. */
export const lacksOf = Effect.fnUntraced(function* (plugin: PackageDetail) {
  if (!plugin.active || plugin.manifest.kind === "theme") return []
  if (plugin.paused !== null) return [withAdvice(plugin.paused, plugin.pausedBy)]
  const blocks = plugin.manifest.blocks.length > 0 && noFieldForBlocks(plugin.manifest, yield* readCollections)
  return [...withheldFrom(plugin).map((line) => `It may not ${line}.`), ...(blocks ? [blocks] : [])]
})

const remarksOn = ({ id, events: { waiting, failed, lastError } }: PackageDetail, lacks: ReadonlyArray<string>) => [
  ...lacks.map((sentence) => `${id}: ${sentence}`),
  ...(waiting + failed === 0 ? [] : [`${id}: events waiting: ${waiting}; failed: ${failed}. ${lastError ?? ""}`]),
]

const list = Effect.fnUntraced(function* () {
  const listed = yield* (yield* client).list()
  const collections = yield* readCollections
  const remarks = yield* Effect.forEach(listed.packages, (one) =>
    Effect.map(lacksOf(one), (lacks) => remarksOn(one, lacks)),
  )
  const rows = listed.packages.map((installed) => {
    const { id, manifest, signer, granted } = installed
    const from = signer === null ? "Pawl" : (signer.name ?? "a key that is not trusted")
    return [id, manifest.kind, manifest.version, stateOf(installed, collections), from, namesIn(granted).join(" ")]
  })
  const table = (yield* Output).table(["Package", "Kind", "Version", "State", "From", "Granted"], rows)
  const offers = listed.shipped.map(({ id, description }) => `pawl site install ${id}: ${description}`)
  const more = offers.length === 0 ? [] : [`\nThese come with Pawl:${bulleted(offers)}`]
  yield* say(listed, [table, ...remarks.flat(), ...more].join("\n"))
})

const preview = Command.make(
  "preview",
  { id },
  Effect.fnUntraced(function* (params) {
    const link = yield* (yield* client).previewTheme({ params, payload: {} })
    const url = (yield* (yield* Endpoints).find("site")).url + link.url
    yield* say({ url }, url)
  }),
).pipe(Command.withDescription("Print an address that shows the site in a theme, for an hour"))

const activate = Command.make(
  "activate",
  { id },
  Effect.fnUntraced(function* (params) {
    yield* (yield* client).activateTheme({ params })
    yield* say({ theme: params.id }, `The site's theme is ${params.id}.`)
  }),
).pipe(Command.withDescription("Try a theme on every kind of page, and switch the site to it"))

const save = Effect.fnUntraced(function* (id: string, payload: PluginEdits) {
  const saved = yield* (yield* client).save({ params: { id }, payload })
  const state = stateOf(saved, yield* readCollections)
  yield* say(saved, [`Saved. ${id} is ${state}.`, ...(yield* lacksOf(saved))].join(" "))
})

const enable = Command.make("enable", { id }, ({ id }) => save(id, { enabled: true })).pipe(
  Command.withDescription("Switch a plugin on"),
)

const disable = Command.make("disable", { id }, ({ id }) => save(id, { enabled: false })).pipe(
  Command.withDescription("Switch a plugin off; its grant and settings stay"),
)

const set = Command.make(
  "set",
  { id, pairs: Argument.String("setting").pipe(Argument.withDescription(settingHelp), Argument.atLeast(1)) },
  ({ id, pairs }) => Effect.flatMap(readSettings(pairs), (settings) => save(id, { settings })),
).pipe(Command.withDescription("Change a plugin's settings; an empty value clears one"))

const grant = Command.make(
  "grant",
  { id, without: withoutFlag, yes: yesFlag },
  Effect.fnUntraced(function* ({ id, without, yes }) {
    const installed = (yield* (yield* client).list()).packages.find((known) => known.id === id)
    if (installed === undefined) return yield* missing("installed package", id)
    const grant = yield* askedWithout(installed.manifest, without)
    const lines = describePermissions(grant)
    if (lines.length > 0)
      yield* (yield* Confirmation).confirm(`${id} will be able to:${bulleted(lines)}\nAllow that?`, { yes })
    yield* save(id, { grant })
  }),
).pipe(Command.withDescription("Grant a plugin what it asks for, and withdraw what --without names"))

const retry = Command.make(
  "retry",
  { id },
  Effect.fnUntraced(function* (params) {
    yield* (yield* client).retryEvents({ params })
    yield* say({ retried: params.id }, `${params.id} is being given its events again.`)
  }),
).pipe(Command.withDescription("Try a plugin's waiting and failed events now"))

const discard = Command.make(
  "discard",
  { id, yes: yesFlag },
  Effect.fnUntraced(function* ({ id, yes }) {
    yield* (yield* Confirmation).confirm(`Drop every event that ${id} has not taken?`, { yes })
    yield* (yield* client).discardEvents({ params: { id }, query: {} })
    yield* say({ discarded: id }, "The events are dropped.")
  }),
).pipe(Command.withDescription("Drop a plugin's waiting and failed events"))

const uninstall = Command.make(
  "uninstall",
  { id, yes: yesFlag },
  Effect.fnUntraced(function* ({ id, yes }) {
    yield* (yield* Confirmation).confirm(`Uninstall ${id}, with any settings and waiting events?`, { yes })
    yield* (yield* client).uninstall({ params: { id } })
    yield* say({ uninstalled: id }, `${id} is uninstalled.`)
  }),
).pipe(Command.withDescription("Remove a package; documents keep the data of its blocks"))

export const packages = Command.make("packages", {}, list).pipe(
  Command.withDescription("List and manage themes and plugins"),
  Command.withSubcommands([preview, activate, enable, disable, set, grant, retry, discard, uninstall]),
)

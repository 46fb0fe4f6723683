import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { refuse } from "../../../../lib/site/packages/Archive.ts"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import { readSettings } from "../../../../services/site/Entities.ts"
import { Package } from "../../../../services/site/model/Package.ts"
import { Deliveries } from "../../../../services/site/packages/Deliveries.ts"
import { Grants, untrusted } from "../../../../services/site/packages/Grants.ts"
import {
  type InstallParams,
  type PackageSource,
  PackageRefused,
} from "../../../../services/site/packages/InstallPackage.ts"
import { namesIn, noPermissions, notAskedFor } from "../../../../services/site/packages/Manifest.ts"
import { PackageFiles } from "../../../../services/site/packages/PackageFiles.ts"
import { modulesOf, Sandbox } from "../../../../services/site/packages/Sandbox.ts"
import { defaultThemeId, laidOver, Themes } from "../../../../services/site/public/Themes.ts"
import { wakePlugins } from "../../packages/events.ts"
import { obstaclesTo } from "../../packages/inspect.ts"
import type { Candidate } from "../../packages/readPackage.ts"
import { commitAsRun } from "../commitAsRun.ts"
import { fetchPackage } from "./fetchPackage.ts"
import { tryTheme } from "./trial.ts"

export const Verified = Package.mapFields(Struct.pick(["manifest", "digest", "key"]))
type Verified = typeof Verified.Type

const fetchExactly = Effect.fnUntraced(function* (source: PackageSource, digest: string | undefined) {
  const candidate = yield* fetchPackage(source)
  if (digest === undefined || digest === candidate.digest) return candidate
  return yield* refuse("The package has changed since it was inspected.")
})

/** Refuses an untrusted or conflicting package. Gives the packages that are installed. */
const admit = Effect.fnUntraced(function* (verified: Verified) {
  const grants = yield* Grants
  const { key } = verified
  if (key !== null && !(yield* grants.keys).some((trusted) => trusted.key === key)) {
    return yield* new PackageRefused(untrusted(key))
  }
  const installed = yield* grants.installed
  const [obstacle] = obstaclesTo(verified, installed, (yield* Sandbox).available)
  return obstacle === undefined ? installed : yield* refuse(obstacle)
})

/** An upgrade of the active theme is on the site at once. Any other theme is tried when it is activated. */
const tryTemplates = Effect.fnUntraced(
  function* ({ manifest: { id, kind, blocks }, digest, files }: Candidate) {
    if (kind === "theme" ? (yield* readSettings).theme !== id : blocks.length === 0) return
    const templates = kind === "theme" ? files : new Map(files.entries().filter(([path]) => path.startsWith("blocks/")))
    const standard = yield* (yield* Themes).load(defaultThemeId)
    yield* tryTheme(laidOver(standard, { id, fingerprint: digest }, templates), blocks)
  },
  Effect.catchTag("RenderFailed", ({ reason }) => refuse(`Its templates could not render a page: ${reason}`)),
)

const tryCode = Effect.fnUntraced(function* ({ manifest: { main }, digest, files }: Candidate) {
  if (main === undefined) return
  const { error } = yield* (yield* Sandbox).run({ digest, modules: modulesOf(files), main, hosts: [] })
  if (error !== undefined) yield* refuse(`${main} could not be loaded. ${error.slice(0, 500)}`)
})

export const verify = Effect.fnUntraced(function* ({ source, digest, grant = noPermissions }: InstallParams) {
  const candidate = yield* fetchExactly(source, digest)
  yield* admit(candidate)
  const excess = notAskedFor(namesIn(grant), candidate.manifest)
  if (excess !== undefined) return yield* refuse(excess)
  yield* Effect.andThen(tryTemplates(candidate), tryCode(candidate))
  return Struct.pick(candidate, ["manifest", "digest", "key"])
})

/**
 * A step's result cannot hold the files, so they are fetched again.
 * The run's id in the key keeps prune from taking it for an old, unused copy.
 */
export const store = Effect.fnUntraced(function* (source: PackageSource, { digest }: Verified) {
  const archive = `${digest}.${(yield* CurrentRun).id}`
  yield* (yield* PackageFiles).put(archive, (yield* fetchExactly(source, digest)).files)
  return archive
})

/** The row holds the manifest, so blocks and subscriptions come with it, in one commit. */
export const register = Effect.fnUntraced(function* (
  verified: Verified,
  archive: string,
  grant: InstallParams["grant"],
) {
  const [run, grants] = [yield* CurrentRun, yield* Grants]
  if (run.cursor !== undefined) return
  const { id, main } = verified.manifest
  const installed = yield* admit(verified)
  const former = installed.find((other) => other.id === id)
  const state: Package = { ...verified, archive, enabled: former?.state.enabled ?? true }
  const changes = [{ type: "package", id, version: former?.version ?? 0, state }] as const
  yield* commitAsRun(
    { action: former ? "upgrade" : "install", changes },
    run.saveCursor("registered"),
    run.noWayBack,
    grants.requireTrusted(verified.key),
    // A rewind that removed a plugin of this id has left these behind.
    former ? [] : [...grants.forget(id), ...(yield* Deliveries).discard(id)],
    main === undefined
      ? []
      : grants.edit(id, verified.key, { permissions: grant ?? (former ? undefined : noPermissions) }),
  )
  yield* Effect.ignore(wakePlugins)
})

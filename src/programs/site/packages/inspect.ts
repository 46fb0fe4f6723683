import * as Effect from "effect/Effect"
import { refuse } from "../../../lib/site/packages/Archive.ts"
import type { Inspection } from "../../../services/site/api/PackagesApi.ts"
import type { Package } from "../../../services/site/model/Package.ts"
import { Grants, noSandboxMessage, type InstalledPackage } from "../../../services/site/packages/Grants.ts"
import type { PackageSource } from "../../../services/site/packages/InstallPackage.ts"
import { Sandbox } from "../../../services/site/packages/Sandbox.ts"
import { fetchPackage } from "../workflows/installPackage/fetchPackage.ts"
import { packageDetails } from "./present.ts"

/** Every page that is rendered reads all of their manifests. */
const maxPackages = 50

/** What keeps a package from joining those that are installed. */
export function* obstaclesTo(
  { manifest, key }: Pick<Package, "manifest" | "key">,
  installed: ReadonlyArray<InstalledPackage>,
  hasSandbox: boolean,
): Generator<string> {
  const { id, kind, blocks } = manifest
  if (manifest.main !== undefined && !hasSandbox) yield noSandboxMessage
  const others = installed.filter((other) => other.id !== id)
  if (others.length >= maxPackages) yield `A site may have ${maxPackages} packages. Uninstall one first.`
  for (const { state } of installed.filter((other) => other.id === id)) {
    // Otherwise one signer could take over the grant and the secrets of another's plugin.
    if (state.key !== key) yield `The ${id} that is installed is from another signer. Uninstall it first.`
    else if (state.manifest.kind !== kind) yield `${id} is installed as a ${state.manifest.kind}. Uninstall it first.`
  }
  for (const other of others) {
    const shared = other.state.manifest.blocks.find(({ type }) => blocks.some((block) => block.type === type))
    if (shared) yield `The plugin ${other.id} already has a block "${shared.type}". Uninstall it first.`
  }
}

/** It may be from anyone, so none of its templates or code is run. */
export const inspectPackage = Effect.fn("inspectPackage")(function* (source: PackageSource) {
  const grants = yield* Grants
  const candidate = yield* Effect.catchTag(fetchPackage(source), "NotFetched", ({ message }) => refuse(message))
  const { manifest, digest, key } = candidate
  const trusted = (yield* grants.keys).find((known) => known.key === key)
  return {
    manifest,
    digest,
    signer: key === null ? null : { key, name: trusted?.name ?? null },
    installed: (yield* packageDetails).find(({ id }) => id === manifest.id) ?? null,
    obstacles: [...obstaclesTo(candidate, yield* grants.installed, (yield* Sandbox).available)],
  } satisfies Inspection
})

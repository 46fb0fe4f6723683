/** What keeps an enabled plugin from doing all that it says, though it is not paused. */
import type { PackageDetail } from "../../../services/site/api/PackagesApi.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import { describePermissions, type Manifest } from "../../../services/site/packages/Manifest.ts"

type Collections = ReadonlyArray<Collection>

const holdsBlocks = ({ fields }: Collection): boolean => fields.some(({ type }) => type === "blocks")

/** What it asks for and was not granted. Each completes "It may not …". */
export const withheldFrom = ({ manifest, granted }: PackageDetail): ReadonlyArray<string> =>
  describePermissions(manifest.permissions).filter((line) => !describePermissions(granted).includes(line))

/** A sentence, if the package has blocks and some collection has no place for them. */
export const noFieldForBlocks = ({ blocks }: Manifest, collections: Collections): string | undefined => {
  const lacking = collections.filter((collection) => !holdsBlocks(collection)).map(({ label }) => label)
  if (blocks.length === 0 || lacking.length === 0) return undefined
  const names = new Intl.ListFormat("en").format(lacking)
  return `There is no field for its blocks in ${names}. To use them there, add a field of the type Blocks.`
}

export const isLimited = (plugin: PackageDetail, collections: Collections): boolean =>
  withheldFrom(plugin).length > 0 || (plugin.manifest.blocks.length > 0 && !collections.some(holdsBlocks))

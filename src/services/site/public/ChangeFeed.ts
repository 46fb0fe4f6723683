/** What has changed for visitors since a mark, worked out from the stamps. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unavailable } from "../../platform/Refusals.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Mark } from "./Stamps.ts"

/** Anyone may ask, so the feed reads no more stamps, or documents, than this. */
export const maxChangesRead = 5_000

export interface VisibleChanges {
  readonly latest: Mark
  /** Any document may have changed, so none is listed. */
  readonly everything: boolean
  /** Live documents that have changed, or that show a term, a file or a document which has. */
  readonly changed: ReadonlyArray<{ readonly id: string; readonly collection: string }>
  readonly withdrawn: ReadonlyArray<string>
  /** Whether settings, menus or redirects have changed. */
  readonly site: boolean
  /** The actions of the commits that made these changes. */
  readonly actions: ReadonlyArray<string>
}

export class ChangeFeed extends Context.Service<
  ChangeFeed,
  { since(mark: Mark): Effect.Effect<VisibleChanges, Unavailable | StorageError> }
>()("pawl/site/ChangeFeed") {}

export const cursorPattern = /^\w{1,64}\.\d{1,15}$/

export const cursorOf = ({ epoch, commit }: Mark): string => `${epoch}.${commit}`

export const markOf = (cursor = ".0"): Mark => {
  const [epoch = "", commit] = cursor.split(".")
  return { epoch, commit: Number(commit) }
}

/** The one way in which stored JSON is read: an entity's state, a file that a run has staged, or an export's. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

export interface StoredFormat<A> {
  /** Of today's format. Its checks are for input, and are not applied to what is already stored. */
  readonly schema: Schema.Codec<A, unknown>
  /** The first turns format 1 into format 2, and so on. Paths that SQL reads must keep their meaning. */
  readonly upgrades?: ReadonlyArray<(older: never) => object>
}

export const formatOf = ({ upgrades = [] }: StoredFormat<unknown>): number => upgrades.length + 1

/** Format 1 goes unnamed, as release 0.1.0 wrote it. */
export const toStored = <A extends object>(stored: StoredFormat<A>, value: A): object =>
  formatOf(stored) === 1 ? value : { ...value, format: formatOf(stored) }

export const upgrade = (
  stored: StoredFormat<unknown>,
  format: number,
  value: unknown,
): Result.Result<unknown, string> =>
  format > formatOf(stored)
    ? Result.fail(`It has format ${format}, and this release of Pawl reads up to ${formatOf(stored)}`)
    : Result.succeed((stored.upgrades ?? []).slice(format - 1).reduce((older, next) => next(older as never), value))

/** Throws, since only a newer release or a damaged database can make it fail. `what` names the value in the error. */
export const fromStored = <A>(stored: StoredFormat<A>, what: string, json: string): A => {
  const { format = 1, ...value } = JSON.parse(json)
  // The value itself is kept, since decoding would reorder its keys and SQL compares states as text.
  const checked = Result.flatMap(upgrade(stored, format, value), (current) =>
    Result.mapBoth(Schema.decodeUnknownResult(stored.schema)(current, { disableChecks: true }), {
      onSuccess: () => current as A,
      onFailure: ({ message }) => message,
    }),
  )
  return Result.getOrThrowWith(checked, (cause) => new Error(`The stored ${what} cannot be read. ${cause}`))
}

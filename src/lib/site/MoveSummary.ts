import type { MoveReport } from "../../services/site/migrate/AddressMove.ts"
import { counted } from "../platform/Counted.ts"

const aboutListing = ({ from, to }: NonNullable<MoveReport["listing"]>): string => {
  if (to === null) return `The listing at ${from} is removed.`
  return from === null ? `A listing is added at ${to}.` : `The listing moves to ${to}, and ${from} redirects there.`
}

/** What a move of a collection's addresses does, a sentence each. */
export const summaryOfMove = ({ moved, live, pinned, listing }: MoveReport): ReadonlyArray<string> => [
  `${counted(moved, "document moves", "documents move")}.`,
  ...(live > 0 ? [`The old address of ${counted(live, "live page")} redirects to the new one.`] : []),
  ...(pinned > 0
    ? [`${counted(pinned, "document keeps", "documents keep")} an address that was given or imported.`]
    : []),
  ...(listing ? [aboutListing(listing)] : []),
]

/** What may be public at one moment of a site, and what a commit may change. Worked out from the log alone. */
import { expect } from "vitest"

const stateOf = ({ entities }, type, id) =>
  JSON.parse(entities.find((entity) => entity.type === type && entity.id === id)?.state ?? "null")

/** `used` holds the files that any draft has had, up to this moment. */
export const isFilePublic = (moment, id) => {
  const file = stateOf(moment, "media", id)
  const isShown = moment.live.some(({ liveUses }) => liveUses.includes(id))
  return file?.deletedAt === null && (isShown || (file.shared ?? !moment.used.has(id)))
}

export const isLinkWithdrawn = (moment, path) => {
  if (moment.live.some(({ live }) => live.path === path)) return false
  const redirect = stateOf(moment, "redirect", path)
  if (redirect) return "document" in redirect && moment.live.every(({ id }) => id !== redirect.document)
  return moment.documents.some(({ draft, publishedPath }) => draft.path === path || publishedPath === path)
}

/** A page of this document at the path would hide a redirect that is not its own. */
export const wouldHideRedirect = (moment, id, path) => {
  const redirect = stateOf(moment, "redirect", path)
  const isThere = moment.live.some((document) => document.id === id && document.live.path === path)
  return redirect !== null && redirect.document !== id && !isThere
}

const shownTerms = (moment, id) =>
  moment.live.find((document) => document.id === id)?.live.terms.filter((term) => stateOf(moment, "term", term)) ?? []

/** For two moments that follow each other in one epoch. */
export const expectNothingUnasked = (before, after) => {
  if (["rewind", "release", "undo release"].includes(after.action)) return
  for (const { id, live } of after.live) {
    const gained = shownTerms(after, id).filter((term) => !shownTerms(before, id).includes(term))
    const wasPublished =
      after.action === "publish" && live.publishedAt !== before.live.find((it) => it.id === id)?.live.publishedAt
    if (!wasPublished) expect(gained, `${after.action} put terms on ${id}`).toEqual([])
  }
  if (after.action !== "publish") return
  for (const { id } of after.workflow === "ScheduledPublish"
    ? before.documents.filter(({ schedule }) => schedule?.held)
    : []) {
    expect(stateOf(after, "document", id), "a held schedule was carried out").toEqual(stateOf(before, "document", id))
  }
  for (const { id, state } of before.entities.filter(({ type }) => type === "redirect")) {
    const { document } = JSON.parse(state)
    if (document !== undefined && stateOf(before, "document", document) === null) continue
    expect(stateOf(after, "redirect", id), `a move replaced the redirect at ${id}`).toEqual(JSON.parse(state))
  }
}

/** For the first moment after a restore. A schedule that was due before it began may have been cancelled since the backup. */
export const expectOverdueHeld = ({ documents }, before) => {
  const unheld = documents.filter(({ schedule }) => schedule && schedule.at < before && !schedule.held)
  expect(unheld, "a restore left an overdue schedule to go live").toEqual([])
}

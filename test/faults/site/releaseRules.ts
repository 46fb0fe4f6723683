/** A release is seen whole or not at all. Worked out from the log alone. */
import { expect } from "vitest"

const statesOf = (entities, wanted) =>
  entities.filter(({ type }) => type === wanted).map(({ id, state }) => ({ id, ...JSON.parse(state) }))

export const releasesAmong = (entities) => statesOf(entities, "release")

const liveContents = ({ live }) => Object.fromEntries(live.map(({ id, live: { content } }) => [id, content]))

const stateOf = ({ entities }, { type, id }) =>
  JSON.parse(entities.find((entity) => entity.type === type && entity.id === id)?.state ?? "null")

/** The release that went live between two moments that follow each other. */
export const releasedBetween = (before, after) =>
  releasesAmong(before.entities).find(
    ({ id, published }) => !published && stateOf(after, { type: "release", id })?.published,
  )

const expectAllAndNothingElse = (before, after, release) => {
  const expected = liveContents(before)
  for (const { id, pins = [] } of before.documents) {
    const pin = pins.find((other) => other.release === release.id)
    if (pin?.edition) expected[id] = pin.edition.content
    else if (pin) delete expected[id]
    expect(pin?.overtaken, "a release replaced something newer").toBeUndefined()
  }
  expect(liveContents(after), "a release went live in part, or took something else with it").toEqual(expected)
  for (const pending of statesOf(before.entities, "pending").filter((other) => other.release === release.id)) {
    expect(stateOf(after, pending), `a release left out its ${pending.type}`).toEqual(pending.state)
  }
  if (after.workflow === "ScheduledPublish")
    expect(release.schedule, "a release went live unasked").toMatchObject({ held: false })
}

/** What visitors get, apart from documents. */
const rest = ({ entities }) => entities.filter(({ type }) => ["menu", "redirect", "setting"].includes(type))

const planning = ["add to release", "remove from release", "discard release", "schedule", "hold"]

/** For two moments that follow each other in one epoch. */
export const expectReleasesWhole = (before, after) => {
  if (after.action === "release") return expectAllAndNothingElse(before, after, releasedBetween(before, after))
  if (planning.includes(after.action)) {
    expect([liveContents(after), rest(after)], `${after.action} changed what is live`).toEqual([
      liveContents(before),
      rest(before),
    ])
  }
  if (after.action !== "undo release") return
  const titles = ({ documents }) => documents.map(({ draftTitle }) => draftTitle)
  expect(titles(after), "an undo changed a draft").toEqual(titles(before))
}

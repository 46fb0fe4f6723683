/** What an editor does with releases on a simulated site. */
import { expect } from "vitest"
import { addresses, asking } from "./actors.ts"
import { releasesAmong } from "./releaseRules.ts"
import { dayMs } from "./world.ts"

export const plannerBranches = ["a release was refused", "a release of several changes was acknowledged"]

export const plannerOf = (simulation) => {
  const { world, witness, chance, tally } = simulation
  const ask = asking(simulation)
  const idsOf = (query) => world.rows(`SELECT id FROM ${query} ORDER BY id`).map(({ id }) => id)
  const documents = () => idsOf("documents WHERE NOT trashed")
  const waiting = () => chance.pick(idsOf("releases WHERE run_id IS NULL"))
  const soon = () => new Date(world.clock.now() + chance.pick([-1000, 300, 3000, 2 * dayMs])).toISOString()

  const gather = async () => {
    const id = (chance.oneIn(3) ? undefined : waiting()) ?? (await ask("POST", "/releases", { name: "Launch" })).json.id
    const wanted = documents().filter(() => !chance.oneIn(3))
    const pins = wanted.map((document) => ({ id: document, action: chance.oneIn(4) ? "unpublish" : "publish" }))
    await ask("PUT", `/releases/${id}/documents`, { documents: pins })
    if (chance.oneIn(2)) await ask("PATCH", `/settings?release=${id}`, { description: `Edition ${chance.below(1000)}` })
    if (chance.oneIn(3))
      await ask("PUT", `/redirects?release=${id}`, { from: chance.pick(addresses), to: "https://planned.example/" })
    return id
  }

  const publish = async (id = waiting()) => {
    witness.publishesInFlight.push(id)
    const { status, json, states } = await ask("POST", `/releases/${id}/publish`)
    witness.publishesInFlight.splice(witness.publishesInFlight.indexOf(id), 1)
    if (json?.problems?.length > 0) tally.add("branch: a release was refused")
    if (status !== 202) return
    const live = states
      .flatMap(({ entities = [] }) => releasesAmong(entities))
      .filter((it) => it.id === id && it.published)
    expect(live.length, "an acknowledged release never went live").toBeGreaterThan(0)
    if (
      world.rows("SELECT 1 FROM entity_versions JOIN commits ON no = commit_no WHERE run_id = ?", json.runId).length > 2
    ) {
      tally.add("branch: a release of several changes was acknowledged")
    }
  }

  const undo = () => ask("POST", `/releases/${chance.pick(idsOf("releases WHERE run_id IS NOT NULL"))}/undo`)
  const acts = [
    gather,
    gather,
    async () => publish(await gather()),
    async () => ask("POST", `/releases/${await gather()}/schedule`, { at: soon() }),
    () => publish(),
    () => publish(),
    undo,
    undo,
    () => ask("DELETE", `/releases/${chance.pick(idsOf("releases"))}${chance.pick(["", "/schedule"])}`),
    () => ask("POST", `/documents/${chance.pick(documents())}/unpublish`, { at: soon() }),
  ]
  return () => chance.pick(acts)()
}

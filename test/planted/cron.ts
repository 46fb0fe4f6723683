import type { Bug } from "./Bug.ts"

const rules = "src/lib/cron/rules"
const [gateStates, failurePoints, simulation, routesFuzz] = [
  "gateStates",
  "failurePoints",
  "simulation",
  "routesFuzz",
].map((name) => `test/faults/cron/${name}.test.ts`)

export const cronBugs: ReadonlyArray<Bug> = [
  {
    name: "The gate admits the last slot again",
    file: `${rules}/Gate.ts`,
    replace: "slot > lastSlot && slot >= floor",
    with: "slot >= lastSlot && slot >= floor",
    caughtBy: gateStates,
  },
  {
    name: "Time clears the operation of any job",
    file: `${rules}/Gate.ts`,
    replace: "job.idempotent ? drainDeadline(job, active) : Infinity",
    with: "drainDeadline(job, active)",
    caughtBy: gateStates,
  },
  {
    name: "An operation can be resolved before its drain deadline",
    file: `${rules}/Actions.ts`,
    replace: 'if (entry.now < drainDeadline(entry.job, active)) return refuse("draining")',
    with: "",
    caughtBy: gateStates,
  },
  {
    name: "A stop does not hold back Vercel",
    file: `${rules}/Gate.ts`,
    replace: 'if (stoppedAt !== undefined) return refuse("stopped")',
    with: 'if (stoppedAt !== undefined && owner !== "vercel") return refuse("stopped")',
    caughtBy: simulation,
  },
  {
    name: "A backfill takes slots whose outcome is unknown",
    file: "src/programs/cron/ledger/commands.ts",
    replace: "(run) => run.mayHaveRun",
    with: '(run) => run.mayHaveRun && run.outcome !== "unknown"',
    caughtBy: simulation,
  },
  {
    name: "An admission leaves the slots before it unaccounted for",
    file: `${rules}/Gate.ts`,
    replace: "closeSlots(before, slot - 1)",
    with: "before",
    caughtBy: simulation,
  },
  {
    name: "A restarted sender is given the calls that it had already made",
    file: "src/programs/cron/ledger/dispatch.ts",
    replace: "claim.exchange === request.id",
    with: "!claim.admitted",
    caughtBy: simulation,
  },
  {
    name: "The ledger keeps its memory after a failed commit",
    file: "src/programs/cron/ledger/transactions.ts",
    replace: "loaded = undefined",
    with: "loaded = cache",
    caughtBy: simulation,
  },
  {
    name: "The fence runs the handler when the gate cannot be reached",
    file: "fence/src/fence.ts",
    replace: "if (!admission.ok) return",
    with: 'if (!admission.ok && admission.result === "gate-unreachable") return work({ slot })\n    if (!admission.ok) return',
    caughtBy: failurePoints,
  },
  {
    name: "A handler's failure is stored with the secrets in it",
    file: "src/programs/cron/ledger/commands.ts",
    replace: 'redact(command.cause ?? "The handler failed")',
    with: 'command.cause ?? "The handler failed"',
    caughtBy: routesFuzz,
  },
]

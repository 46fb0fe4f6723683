import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Disks } from "../../src/layers/memory/cron/Objects.ts"
import { openTransactions } from "../../src/programs/cron/ledger/transact.ts"
import { Alarm, LedgerStore } from "../../src/services/cron/LedgerStore.ts"
import { startCron } from "../support/cron.ts"

// Effect yields to other fibers every 2,048 operations, which a short transaction never shows.
it("keeps 50 long read-then-write transactions apart", async () => {
  const cron = await startCron({})
  const counted = Effect.gen(function* () {
    const { store } = yield* (yield* Disks).of("ledger")
    const transact = yield* openTransactions("ledger").pipe(
      Effect.provideService(LedgerStore, store),
      Effect.provideService(Alarm, { get: Effect.undefined, set: () => Effect.void }),
    )
    const increment = transact(
      Effect.fnUntraced(function* (tx) {
        const { runtimeRows = 0 } = tx.summary
        for (let step = 0; step < 5000; step++) yield* Effect.sync(() => step)
        tx.amend({ runtimeRows: runtimeRows + 1 })
      }),
    )
    yield* Effect.replicateEffect(increment, 50, { concurrency: "unbounded" })
    return (yield* store.load).summary.runtimeRows
  })
  expect(await cron.run(counted)).toBe(50)
})

/** The ledger and sender objects in this process. Closing the layer is a restart: only the `Disk` outlives it. */
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { Ledger, type LedgerProgram } from "../../../services/cron/Ledger.ts"
import { Alarm, LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { type SenderProgram, Senders } from "../../../services/cron/Senders.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import * as SqlLedgerStore from "../../sql/cron/LedgerStore.ts"
import { asInvocation, type Call, CurrentInvocation, makeInvocation, Seam } from "../Seam.ts"

export class Disk extends Context.Service<
  Disk,
  { readonly store: LedgerStore["Service"]; alarmAt: number | undefined }
>()("pawl/memory/cron/Disk") {}

/** SQLite with the real migrations: in memory, or in a file that a test has kept. */
export const layerDisk = (filename = ":memory:") =>
  Layer.effect(
    Disk,
    Effect.map(LedgerStore, (store) => ({ store, alarmAt: undefined })),
  ).pipe(Layer.provide(SqlLedgerStore.layer), Layer.provideMerge(Layer.orDie(SqliteClient.layer({ filename }))))

export class Eviction extends Context.Service<
  Eviction,
  {
    /** Drops the ledger object's memory, as Cloudflare does after ten idle seconds. The senders go on. */
    readonly evictLedger: Effect.Effect<void>
  }
>()("pawl/memory/cron/Eviction") {}

const alarmRetries = Schedule.exponential("2 seconds").pipe(Schedule.upTo({ times: 6 }))

export const layer = <R>(programs: {
  readonly ledger: Effect.Effect<LedgerProgram<R>, never, R | LedgerStore | Alarm>
  readonly sender: Effect.Effect<SenderProgram<R>, never, Ledger>
}): Layer.Layer<Ledger | Senders | Eviction, never, R | Disk | Seam> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const disk = yield* Disk
      const seam = yield* Seam
      const run = yield* FiberSet.makeRuntimePromise<R>()
      const timer = yield* FiberHandle.make()
      const through = <A>(call: Call, effect: Effect.Effect<A, StorageError, R>) =>
        Effect.tryPromise({
          try: () => seam.through(call, async () => structuredClone(await run(effect))),
          catch: (cause) => new StorageError({ store: "object", cause }),
        })
      const storage = <A>(operation: string, effect: Effect.Effect<A, StorageError, R>) =>
        through({ target: "storage", operation, detail: "" }, effect)

      const arm = Effect.fnUntraced(function* (time: number) {
        disk.alarmAt = time
        const ring = Effect.sync(() => {
          disk.alarmAt = undefined
          const ringing = Effect.suspend(() => asInvocation(Effect.provideService(ledger.alarm, LedgerStore, store)))
          // An alarm that is set meanwhile takes the place of the retries.
          run(Effect.retry(ringing, { schedule: alarmRetries, while: () => disk.alarmAt === undefined })).catch(
            () => {},
          )
        })
        yield* FiberHandle.run(timer, Effect.delay(ring, Math.max(1, time - (yield* Clock.currentTimeMillis))))
      })
      const store = LedgerStore.of({
        ...disk.store,
        load: storage("load", disk.store.load),
        commit: (changes) => storage("commit", disk.store.commit(changes)),
      })
      const alarm = Alarm.of({ get: Effect.sync(() => disk.alarmAt), set: (time) => storage("setAlarm", arm(time)) })
      const open = programs.ledger.pipe(Effect.provideService(LedgerStore, store), Effect.provideService(Alarm, alarm))
      let ledger: LedgerProgram<R> = yield* open
      if (disk.alarmAt !== undefined) yield* arm(disk.alarmAt)

      const stub = Ledger.of({
        call: (operation, input) =>
          through(
            { target: "ledger", operation, detail: JSON.stringify(input) },
            Effect.suspend(() => asInvocation(ledger.call(operation, structuredClone(input)))),
          ),
      })
      const senders = new Map<string, SenderProgram<R>>()
      const senderNamed = Effect.fnUntraced(function* (name: string) {
        if (!senders.has(name)) {
          // Its shifts share the object's six connections.
          const [work, invocation] = [yield* Effect.provideService(programs.sender, Ledger, stub), makeInvocation()]
          senders.set(name, (shift) => Effect.provideService(work(shift), CurrentInvocation, invocation))
        }
        return senders.get(name)!
      })
      return Context.make(Ledger, stub).pipe(
        Context.add(Senders, {
          work: (shift) =>
            through(
              { target: "senders", operation: "work", detail: shift.sender },
              Effect.flatMap(senderNamed(shift.sender), (work) => work(shift)),
            ),
        }),
        Context.add(Eviction, { evictLedger: Effect.promise(async () => void (ledger = await run(open))) }),
      )
    }),
  )

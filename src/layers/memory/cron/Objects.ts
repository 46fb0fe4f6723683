/** The ledger and sender objects in this process. Closing the layer is a restart: only the `Disk` outlives it. */
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberHandle from "effect/FiberHandle"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as References from "effect/References"
import * as Semaphore from "effect/Semaphore"
import * as Statement from "effect/sql/Statement"
import { Ledger, type LedgerProgram } from "../../../services/cron/Ledger.ts"
import { Alarm, LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { type SenderProgram, Senders } from "../../../services/cron/Senders.ts"
import * as Limits from "../../../services/platform/Limits.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import * as SqlLedgerStore from "../../sql/cron/LedgerStore.ts"
import { asInvocation, type Call, CurrentInvocation, type Invocation, makeInvocation, Seam } from "../Seam.ts"

export class Disk extends Context.Service<
  Disk,
  {
    readonly store: LedgerStore["Service"]
    alarmAt: number | undefined
    /** An alarm has rung and its handler has yet to succeed, so a restart rings it again. */
    isRinging: boolean
  }
>()("pawl/memory/cron/Disk") {}

const withinSqlLimits: Statement.Transformer = (statement) => {
  const [text, values] = statement.compile()
  const { maxParameters, maxSqlBytes, maxValueBytes } = Limits.objects
  const fits = (value: unknown, bytes: number) => typeof value !== "string" || Buffer.byteLength(value) <= bytes
  return values.length <= maxParameters && fits(text, maxSqlBytes) && values.every((each) => fits(each, maxValueBytes))
    ? Effect.succeed(statement)
    : Effect.die(new Error("The statement is over a limit of Durable Objects."))
}

/** SQLite with the real migrations: in memory, or in a file that a test has kept. */
export const layerDisk = (filename = ":memory:") =>
  Layer.effect(
    Disk,
    Effect.map(LedgerStore, (store) => ({ store, alarmAt: undefined, isRinging: false })),
  ).pipe(
    Layer.provide(SqlLedgerStore.layer),
    Layer.provideMerge(Layer.orDie(SqliteClient.layer({ filename }))),
    Layer.merge(Layer.succeed(Statement.CurrentTransformer, withinSqlLimits)),
  )

export class Eviction extends Context.Service<
  Eviction,
  {
    /** Resets the ledger object: its memory is dropped, and the calls that it was serving fail. The senders go on. */
    readonly evictLedger: Effect.Effect<void>
  }
>()("pawl/memory/cron/Eviction") {}

/** Runs `effect` as Cloudflare runs a trigger or an alarm, which it ends after 15 minutes. */
export const asTimedInvocation = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.timeoutOrElse(asInvocation(effect), {
    duration: Limits.maxWallTimeMs,
    orElse: () => Effect.die(new Error("The invocation ran for 15 minutes.")),
  })

/** One handler at a time, at least once. An alarm that is set meanwhile takes the place of the retries. */
const makeAlarm = Effect.fnUntraced(function* <R>(handler: Effect.Effect<void, StorageError, R>) {
  const disk = yield* Disk
  const [timer, handlers, oneAtATime] = [yield* FiberHandle.make(), yield* FiberSet.make(), yield* Semaphore.make(1)]
  const services = yield* Effect.context<R>()
  const ring = Effect.fnUntraced(function* (retries: number) {
    disk.alarmAt = undefined
    disk.isRinging = true
    const exit = yield* Effect.exit(asTimedInvocation(Effect.provideContext(handler, services)))
    const isOver = Exit.isSuccess(exit) || disk.alarmAt !== undefined || retries === Limits.objects.maxAlarmRetries
    disk.isRinging = !isOver
    if (!isOver) yield* ringAfter(2000 * 2 ** retries, retries + 1)
  })
  const ringAfter = (millis: number, retries = 0): Effect.Effect<void> => {
    // The wait for the last handler is part of the timer, so that a newer alarm replaces one that is held up.
    const start = oneAtATime.withPermit(FiberSet.run(handlers, oneAtATime.withPermit(ring(retries))))
    return Effect.asVoid(FiberHandle.run(timer, Effect.delay(start, Math.max(1, millis))))
  }
  const set = Effect.fnUntraced(function* (time: number) {
    disk.alarmAt = time
    yield* ringAfter(time - (yield* Clock.currentTimeMillis))
  })
  if (disk.alarmAt !== undefined) yield* set(disk.alarmAt)
  else if (disk.isRinging) yield* ringAfter(0)
  return Alarm.of({ get: Effect.sync(() => disk.alarmAt), set })
})

type Through<R> = <A>(call: Call, effect: Effect.Effect<A, StorageError, R>) => Effect.Effect<A, StorageError>

/** Storage as one instance of the object sees it. A crash in any of its invocations ends that instance. */
const storageOf = <R>(
  instance: Invocation,
  through: Through<R>,
  { store }: Disk["Service"],
  alarm: Alarm["Service"],
) => {
  const storage = <A>(operation: string, effect: Effect.Effect<A, StorageError, R>) =>
    Effect.provideService(through({ target: "storage", operation, detail: "" }, effect), CurrentInvocation, instance)
  return Context.make(LedgerStore, {
    ...store,
    load: storage("load", store.load),
    commit: (changes) => storage("commit", store.commit(changes)),
    alerts: (limit) => storage("alerts", store.alerts(limit)),
    runs: (job, range) => storage("runs", store.runs(job, range)),
    slotAtRank: (job, rank) => storage("slotAtRank", store.slotAtRank(job, rank)),
  }).pipe(Context.add(Alarm, { get: alarm.get, set: (time) => storage("setAlarm", alarm.set(time)) }))
}

/** An object starts at its first call, and anew after a crash. */
const objectOf = <Program, R>(open: (instance: Invocation) => Effect.Effect<Program, never, R>) => {
  let running: { readonly instance: Invocation; readonly program: Program } | undefined
  const reset = new StorageError({ store: "object", cause: new Error("The object was reset.") })
  return {
    end: Effect.sync(() => {
      if (running) running.instance.crashed = true
    }),
    use: Effect.fnUntraced(function* <A, R2>(serve: (program: Program) => Effect.Effect<A, StorageError, R2>) {
      if (running === undefined || running.instance.crashed) {
        const instance = makeInvocation()
        running = {
          instance,
          program: yield* Effect.provideService(open(instance), References.PreventSchedulerYield, true),
        }
      }
      const { instance, program } = running
      instance.subrequests = 0
      const reply = yield* Effect.provideService(serve(program), CurrentInvocation, instance)
      return instance.crashed ? yield* reset : reply
    }),
  }
}

export const layer = <R>(programs: {
  readonly ledger: Effect.Effect<LedgerProgram<R>, never, R | LedgerStore | Alarm>
  readonly sender: Effect.Effect<SenderProgram<R>, never, Ledger>
}): Layer.Layer<Ledger | Senders | Eviction, never, R | Disk | Seam> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const disk = yield* Disk
      const seam = yield* Seam
      const run = yield* FiberSet.makeRuntimePromise<R>()
      const through: Through<R> = (call, effect) =>
        Effect.tryPromise({
          try: () => seam.through(call, () => run(effect)),
          catch: (cause) => new StorageError({ store: "object", cause }),
        })

      const ledger = objectOf(
        (instance): Effect.Effect<Ledger["Service"] & { alarm: Effect.Effect<void, StorageError, R> }, never, R> => {
          const storage = storageOf(instance, through, disk, alarm)
          return Effect.map(Effect.provideContext(programs.ledger, storage), (program) => ({
            ...program,
            alarm: Effect.provideContext(program.alarm, storage),
          }))
        },
      )
      const alarm = yield* makeAlarm(Effect.suspend(() => ledger.use((program) => program.alarm)))
      const stub = Ledger.of({
        call: (operation, input) =>
          through(
            { target: "ledger", operation, detail: JSON.stringify(input) },
            ledger.use(({ call }) =>
              Effect.map(call(operation, structuredClone(input)), (reply) => structuredClone(reply)),
            ),
          ),
      })
      // A sender's wakeups share the object's six connections.
      const makeSender = () => objectOf(() => Effect.provideService(programs.sender, Ledger, stub))
      const senders = new Map<string, ReturnType<typeof makeSender>>()
      const work: Senders["Service"]["work"] = (wakeup) => {
        const sender = senders.get(wakeup.sender) ?? makeSender()
        senders.set(wakeup.sender, sender)
        return through(
          { target: "senders", operation: "work", detail: wakeup.sender },
          sender.use((work) => work(wakeup)),
        )
      }
      yield* Effect.addFinalizer(() => Effect.all([ledger.end, ...Array.from(senders.values(), ({ end }) => end)]))
      return Context.make(Ledger, stub).pipe(
        Context.add(Senders, { work }),
        Context.add(Eviction, { evictLedger: ledger.end }),
      )
    }),
  )

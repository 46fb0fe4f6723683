/** The ledger and sender objects in this process. Closing the layer is a restart: only the `Disks` outlive it. */
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberHandle from "effect/FiberHandle"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import * as References from "effect/References"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Statement from "effect/sql/Statement"
import { rootShard } from "../../../lib/cron/Shards.ts"
import { Ledger, type LedgerProgram } from "../../../services/cron/Ledger.ts"
import { Alarm, LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { type SenderProgram, Senders, SenderStore } from "../../../services/cron/Senders.ts"
import { Background } from "../../../services/platform/Background.ts"
import * as Limits from "../../../services/platform/Limits.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import * as SqlLedgerStore from "../../sql/cron/LedgerStore.ts"
import { asInvocation, type Call, CurrentInvocation, type Invocation, makeInvocation, Seam } from "../Seam.ts"

export interface Disk {
  readonly store: LedgerStore["Service"]
  alarmAt: number | undefined
  /** An alarm has rung and its handler has yet to succeed, so a restart rings it again. */
  isRinging: boolean
}

export class Disks extends Context.Service<
  Disks,
  {
    readonly shards: Map<string, Disk>
    readonly senders: Map<string, ReadonlyArray<string>>
    of(shard: string): Effect.Effect<Disk>
  }
>()("pawl/memory/cron/Disks") {}

const withinSqlLimits: Statement.Transformer = (statement) => {
  const [text, values] = statement.compile()
  const { maxParameters, maxSqlBytes, maxValueBytes } = Limits.objects
  const fits = (value: unknown, bytes: number) => typeof value !== "string" || Buffer.byteLength(value) <= bytes
  return values.length <= maxParameters && fits(text, maxSqlBytes) && values.every((each) => fits(each, maxValueBytes))
    ? Effect.succeed(statement)
    : Effect.die(new Error("The statement is over a limit of Durable Objects."))
}

/** SQLite with the real migrations for each shard: in memory, or for the root in a file that a test has kept. */
export const layerDisks = (rootFile = ":memory:") =>
  Layer.effect(
    Disks,
    Effect.map(Effect.scope, (scope) => {
      const shards = new Map<string, Disk>()
      const open = Effect.fnUntraced(function* (shard: string) {
        const client = Layer.orDie(SqliteClient.layer({ filename: shard === rootShard ? rootFile : ":memory:" }))
        const built = yield* Scope.provide(Layer.build(Layer.fresh(Layer.provide(SqlLedgerStore.layer, client))), scope)
        if (!shards.has(shard))
          shards.set(shard, { store: Context.get(built, LedgerStore), alarmAt: undefined, isRinging: false })
        return shards.get(shard)!
      })
      return {
        shards,
        senders: new Map(),
        of: (shard) => Effect.suspend(() => (shards.has(shard) ? Effect.succeed(shards.get(shard)!) : open(shard))),
      }
    }),
  ).pipe(Layer.merge(Layer.succeed(Statement.CurrentTransformer, withinSqlLimits)))

export class Eviction extends Context.Service<
  Eviction,
  {
    /** Resets the ledger objects: their memory is dropped, and the calls that they were serving fail. The senders go on. */
    readonly evictLedger: Effect.Effect<void>
    /** Resets the senders. The ledger objects go on. */
    readonly evictSenders: Effect.Effect<void>
  }
>()("pawl/memory/cron/Eviction") {}

/** Runs `effect` as Cloudflare runs a trigger or an alarm, which it ends after 15 minutes. */
export const asTimedInvocation = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.timeoutOrElse(asInvocation(effect), {
    duration: Limits.maxWallTimeMs,
    orElse: () => Effect.die(new Error("The invocation ran for 15 minutes.")),
  })

/**
 * One handler at a time, at least once. An alarm that is set meanwhile takes the place of the retries. The seam can
 * hold a ring back, lose it (`fail` or `crash`), or repeat it (`lose-reply`).
 */
const makeAlarm = Effect.fnUntraced(function* <R>(
  shard: string,
  disk: Disk,
  handler: Effect.Effect<void, StorageError, R>,
) {
  const seam = yield* Seam
  const [timer, handlers, oneAtATime] = [yield* FiberHandle.make(), yield* FiberSet.make(), yield* Semaphore.make(1)]
  const services = yield* Effect.context<R>()
  const ring = Effect.fnUntraced(function* (retries: number) {
    disk.alarmAt = undefined
    disk.isRinging = true
    let isDelivered = false
    const delivery = Effect.tryPromise(() =>
      seam.through({ target: "alarm", operation: "ring", detail: shard }, () => (isDelivered = true)),
    )
    const isRepeated = Exit.isFailure(yield* Effect.exit(asInvocation(delivery)))
    const exit = isDelivered
      ? yield* Effect.exit(asTimedInvocation(Effect.provideContext(handler, services)))
      : Exit.void
    if (isDelivered && isRepeated) yield* Effect.exit(asTimedInvocation(Effect.provideContext(handler, services)))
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

type Through = <A>(call: Call, effect: Effect.Effect<A, StorageError>) => Effect.Effect<A, StorageError>
type Stored = Effect.Effect<unknown, StorageError>

/** Storage as one instance of an object sees it. A crash in any of its invocations ends that instance. */
const storageOf = <Service extends object>(instance: Invocation, through: Through, service: Service): Service =>
  Record.map(service as Record<string, Stored | ((...input: Array<unknown>) => Stored)>, (member, name) => {
    const operation = name === "set" ? "setAlarm" : name
    const observed = (effect: Stored) =>
      Effect.provideService(through({ target: "storage", operation, detail: "" }, effect), CurrentInvocation, instance)
    return Effect.isEffect(member) ? observed(member) : (...input: Array<unknown>) => observed(member(...input))
  }) as Service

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

type ObjectServices = Ledger | Senders | Background

export const layer = <R>(programs: {
  readonly ledger: (shard: string) => Effect.Effect<LedgerProgram, never, R | ObjectServices | LedgerStore | Alarm>
  readonly sender: (name: string) => Effect.Effect<SenderProgram, never, R | ObjectServices | SenderStore>
}): Layer.Layer<Ledger | Senders | Eviction, never, R | Disks | Seam> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const [disks, seam, scope] = [yield* Disks, yield* Seam, yield* Effect.scope]
      const outer = yield* Effect.context<R | Seam>()
      const [run, fibers] = [yield* FiberSet.makeRuntimePromise<never>(), yield* FiberSet.make()]
      const through: Through = (call, effect) =>
        Effect.tryPromise({
          try: () => seam.through(call, () => run(effect)),
          catch: (cause) => new StorageError({ store: "object", cause }),
        })

      const startShard = Effect.fnUntraced(
        function* (shard: string) {
          const disk = yield* disks.of(shard)
          const object = objectOf((instance): Effect.Effect<LedgerProgram> => {
            const timer = Alarm.of({ get: alarm.get, set: storageOf(instance, through, alarm).set })
            const stores = Context.make(LedgerStore, storageOf(instance, through, disk.store)).pipe(
              Context.add(Alarm, timer),
            )
            return Effect.provideContext(programs.ledger(shard), Context.merge(services, stores))
          })
          const alarm: Alarm["Service"] = yield* makeAlarm(
            shard,
            disk,
            Effect.suspend(() => object.use((program) => program.alarm)),
          )
          return shards.set(shard, object).get(shard)!
        },
        Scope.provide(scope),
        Effect.provideContext(outer),
        Effect.provideService(References.PreventSchedulerYield, true),
      )
      const shards = new Map<string, ReturnType<typeof objectOf<LedgerProgram, never>>>()
      const ledger: Ledger["Service"] = {
        knownShards: new Set(),
        call: (operation, input, shard = rootShard) =>
          through(
            { target: "ledger", operation, detail: JSON.stringify({ ...input, shard }) },
            Effect.suspend(() => (shards.has(shard) ? Effect.succeed(shards.get(shard)!) : startShard(shard))).pipe(
              Effect.flatMap((object) =>
                object.use(({ call }) =>
                  Effect.map(call(operation, structuredClone(input)), (reply) => structuredClone(reply)),
                ),
              ),
            ),
          ),
      }

      const startSender = (name: string) =>
        objectOf((instance): Effect.Effect<SenderProgram> => {
          const store = storageOf<SenderStore["Service"]>(instance, through, {
            shards: Effect.sync(() => disks.senders.get(name) ?? []),
            setShards: (shards) => Effect.sync(() => void disks.senders.set(name, shards)),
          })
          return Effect.provideContext(programs.sender(name), Context.add(services, SenderStore, store))
        })
      const senders = new Map<string, ReturnType<typeof startSender>>()
      const wake: SenderProgram = (wakeup) => {
        const sender = senders.get(wakeup.sender) ?? startSender(wakeup.sender)
        senders.set(wakeup.sender, sender)
        return through(
          { target: "senders", operation: "wake", detail: wakeup.sender },
          sender.use((program) => program(wakeup)),
        )
      }

      const stubs = Context.make(Ledger, ledger).pipe(Context.add(Senders, { wake }))
      const services: Context.Context<R | ObjectServices> = Context.merge(outer, stubs).pipe(
        // An object's background work has no time limit.
        Context.add(Background, {
          run: (work) => Effect.asVoid(FiberSet.run(fibers, Effect.ignoreCause(work, { log: true }))),
        }),
      )
      // A restart rings the alarms that were set.
      yield* Effect.forEach([...disks.shards.keys()], (shard) => startShard(shard))
      const evict = (objects: Map<string, { end: Effect.Effect<void> }>) =>
        Effect.forEach(objects.values(), ({ end }) => end, { discard: true })
      const [evictLedger, evictSenders] = [Effect.suspend(() => evict(shards)), Effect.suspend(() => evict(senders))]
      yield* Effect.addFinalizer(() => Effect.andThen(evictLedger, evictSenders))
      return Context.add(stubs, Eviction, { evictLedger, evictSenders })
    }),
  )

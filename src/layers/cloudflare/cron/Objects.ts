/** The two Durable Object classes, and the services through which they are reached. */
import { DurableObject } from "cloudflare:workers"
import * as SqliteClient from "@effect/sql-sqlite-do/SqliteClient"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { rootShard } from "../../../lib/cron/Shards.ts"
import {
  Ledger,
  type LedgerInput,
  type LedgerOperation,
  type LedgerOutput,
  type LedgerProgram,
} from "../../../services/cron/Ledger.ts"
import { Alarm, type LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { type SenderProgram, Senders, SenderStore, type Wakeup } from "../../../services/cron/Senders.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import * as SqlLedgerStore from "../../sql/cron/LedgerStore.ts"

export interface ObjectBindings {
  readonly LEDGER: DurableObjectNamespace
  readonly SENDERS: DurableObjectNamespace
}

interface LedgerStub {
  call<Name extends LedgerOperation>(
    operation: Name,
    input: LedgerInput<Name>,
    shard: string,
  ): Promise<LedgerOutput<Name>>
}

const reach = <A>(call: () => Promise<A>) =>
  Effect.tryPromise({ try: call, catch: (cause) => new StorageError({ store: "object", cause }) })

/** Each call takes a new stub, because some errors break one for good. */
export const layer = (env: ObjectBindings): Layer.Layer<Ledger | Senders> =>
  Layer.merge(
    Layer.sync(Ledger, () => {
      const ids = new Map<string, DurableObjectId>()
      const idOf = (shard: string) => ids.get(shard) ?? ids.set(shard, env.LEDGER.idFromName(shard)).get(shard)!
      const stub = (shard: string) => env.LEDGER.get(idOf(shard)) as unknown as LedgerStub
      return {
        call: (operation, input, shard = rootShard) => reach(() => stub(shard).call(operation, input, shard)),
        knownShards: new Set<string>(),
      }
    }),
    Layer.succeed(Senders, {
      wake: (wakeup) =>
        reach(async () => {
          const request = { method: "POST", body: JSON.stringify(wakeup) }
          await (await env.SENDERS.getByName(wakeup.sender).fetch("https://sender/", request)).text()
        }),
    }),
  )

const storageLayer = (storage: DurableObjectStorage): Layer.Layer<LedgerStore | Alarm> =>
  Layer.merge(
    Layer.provide(SqlLedgerStore.layer, SqliteClient.layer({ storage } as SqliteClient.SqliteClientConfig)),
    Layer.succeed(Alarm, {
      get: reach(async () => (await storage.getAlarm()) ?? undefined),
      set: (time) => reach(() => storage.setAlarm(time)),
    }),
  )

interface Runtime<R> {
  readonly services: () => Context.Context<R>
  /** Runs one invocation, with its trace. */
  readonly run: <A, E>(effect: Effect.Effect<A, E, R>) => Promise<A>
}

export const ledgerClass = <R>(
  open: (shard: string) => Effect.Effect<LedgerProgram, never, NoInfer<R> | LedgerStore | Alarm>,
  { services, run }: Runtime<R>,
): typeof DurableObject =>
  class extends DurableObject {
    #ledger: LedgerProgram | undefined

    /** An object is told its shard by each call, and keeps the name for its alarms. */
    #open(shard: string): LedgerProgram {
      if (this.#ledger) return this.#ledger
      const { storage } = this.ctx
      if (shard !== rootShard && storage.kv.get("shard") === undefined) storage.kv.put("shard", shard)
      // These layers do no I/O and hold nothing that needs releasing.
      const stores = Effect.runSync(Layer.buildWithScope(storageLayer(storage), Scope.makeUnsafe()))
      return (this.#ledger = Effect.runSyncWith(services())(Effect.provideContext(open(shard), stores)))
    }

    call<Name extends LedgerOperation>(
      operation: Name,
      input: LedgerInput<Name>,
      shard = rootShard,
    ): Promise<LedgerOutput<Name>> {
      return run(this.#open(shard).call(operation, input))
    }

    override alarm(): Promise<void> {
      return run(this.#open(this.ctx.storage.kv.get<string>("shard") ?? rootShard).alarm)
    }
  } as typeof DurableObject

export const senderClass = <R>(
  open: (sender: string) => Effect.Effect<SenderProgram, never, NoInfer<R> | SenderStore>,
  { services, run }: Runtime<R>,
): typeof DurableObject =>
  class extends DurableObject {
    #wake: SenderProgram | undefined
    readonly #store = SenderStore.of({
      shards: Effect.sync(() => this.ctx.storage.kv.get<Array<string>>("shards") ?? []),
      setShards: (shards) => Effect.sync(() => this.ctx.storage.kv.put("shards", shards)),
    })

    /**
     * Answers at once, and ends the body when the program does. A tick thus keeps the sender alive without holding one
     * of its own six connections, which count only until the headers arrive.
     */
    override async fetch(request: Request): Promise<Response> {
      const wakeup = await request.json<Wakeup>()
      this.#wake ??= Effect.runSyncWith(services())(
        Effect.provideService(open(wakeup.sender), SenderStore, this.#store),
      )
      const { readable, writable } = new IdentityTransformStream()
      const woken = run(Effect.ignoreCause(this.#wake(wakeup), { log: "Error" }))
      this.ctx.waitUntil(woken.finally(() => writable.close().catch(() => {})))
      return new Response(readable)
    }
  } as typeof DurableObject

/** The two Durable Object classes, and the services through which they are reached. */
import { DurableObject } from "cloudflare:workers"
import * as SqliteClient from "@effect/sql-sqlite-do/SqliteClient"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import {
  Ledger,
  type LedgerInput,
  type LedgerOperation,
  type LedgerOutput,
  type LedgerProgram,
} from "../../../services/cron/Ledger.ts"
import { Alarm, type LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { type SenderProgram, Senders, type Wakeup } from "../../../services/cron/Senders.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import * as SqlLedgerStore from "../../sql/cron/LedgerStore.ts"

export interface ObjectBindings {
  readonly LEDGER: DurableObjectNamespace
  readonly SENDERS: DurableObjectNamespace
}

interface LedgerStub {
  call<Name extends LedgerOperation>(operation: Name, input: LedgerInput<Name>): Promise<LedgerOutput<Name>>
}

/** Renaming it would leave every gate behind. */
const ledgerName = "ledger"

const reach = <A>(call: () => Promise<A>) =>
  Effect.tryPromise({ try: call, catch: (cause) => new StorageError({ store: "object", cause }) })

/** Each call takes a new stub, because some errors break one for good. */
export const layer = (env: ObjectBindings): Layer.Layer<Ledger | Senders> =>
  Layer.merge(
    Layer.sync(Ledger, () => {
      let id: DurableObjectId | undefined
      const stub = () => env.LEDGER.get((id ??= env.LEDGER.idFromName(ledgerName))) as unknown as LedgerStub
      return { call: (operation, input) => reach(() => stub().call(operation, input)) }
    }),
    Layer.succeed(Senders, {
      work: (wakeup) =>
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
  open: Effect.Effect<LedgerProgram<NoInfer<R>>, never, NoInfer<R> | LedgerStore | Alarm>,
  { services, run }: Runtime<R>,
): typeof DurableObject =>
  class extends DurableObject {
    // These layers do no I/O and hold nothing that needs releasing.
    readonly #storage = Effect.runSync(Layer.buildWithScope(storageLayer(this.ctx.storage), Scope.makeUnsafe()))
    readonly #ledger = Effect.runSyncWith(services())(Effect.provideContext(open, this.#storage))

    call<Name extends LedgerOperation>(operation: Name, input: LedgerInput<Name>): Promise<LedgerOutput<Name>> {
      return run(this.#ledger.call(operation, input))
    }

    override alarm(): Promise<void> {
      return run(Effect.provideContext(this.#ledger.alarm, this.#storage))
    }
  } as typeof DurableObject

export const senderClass = <R>(
  open: Effect.Effect<SenderProgram<NoInfer<R>>, never, NoInfer<R>>,
  { services, run }: Runtime<R>,
): typeof DurableObject =>
  class extends DurableObject {
    readonly #work = Effect.runSyncWith(services())(open)

    /**
     * Answers at once and ends the body with the wakeup. The tick thus keeps the sender alive without holding one of
     * its own six connections, which count only until the headers arrive.
     */
    override async fetch(request: Request): Promise<Response> {
      const wakeup = await request.json<Wakeup>()
      const { readable, writable } = new IdentityTransformStream()
      const worked = run(Effect.ignoreCause(this.#work(wakeup), { log: "Error" }))
      this.ctx.waitUntil(worked.finally(() => writable.close().catch(() => {})))
      return new Response(readable)
    }
  } as typeof DurableObject

/** The keeper's Durable Object, and the service by which the rest of the Worker reaches it. */
import { DurableObject, waitUntil } from "cloudflare:workers"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Keeper, type DueTimes } from "../../services/platform/Keeper.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

export interface KeeperObject extends DurableObject {
  arm(): Promise<void>
  wake(task: string, at: number): Promise<void>
}

const dueTimesKey = "rota.v1"

// The runtime gives up on an alarm that dies six times. Setting the next one first means that there always is one.
const recoveryMs = 30_000

export const keeperClass = <R>(
  round: (dueTimes: DueTimes) => Effect.Effect<void, never, NoInfer<R>>,
  services: () => Context.Context<R>,
): new (state: DurableObjectState, env: Cloudflare.Env) => KeeperObject =>
  class extends DurableObject {
    readonly #dueTimes: DueTimes = this.ctx.storage.kv.get<DueTimes>(dueTimesKey) ?? new Map()

    /** A new isolate may bring new tasks, or follow a restart. An alarm that is stored but overdue is set afresh too. */
    arm(): Promise<void> {
      return this.ctx.storage.setAlarm(Date.now())
    }

    async wake(task: string, at: number): Promise<void> {
      if (at >= (this.#dueTimes.get(task) ?? Infinity)) return
      this.#dueTimes.set(task, at)
      await this.#save()
    }

    override async alarm(): Promise<void> {
      await this.ctx.storage.setAlarm(Date.now() + recoveryMs)
      await Effect.runPromiseWith(services())(round(this.#dueTimes))
      await this.#save()
    }

    #save(): Promise<void> {
      this.ctx.storage.kv.put(dueTimesKey, this.#dueTimes)
      return this.#alarmBy(Math.min(Date.now() + recoveryMs, ...this.#dueTimes.values()))
    }

    async #alarmBy(time: number): Promise<void> {
      const next = Math.max(time, Date.now())
      if (next < ((await this.ctx.storage.getAlarm()) ?? Infinity)) await this.ctx.storage.setAlarm(next)
    }
  }

// Some errors break a stub for good, so each call gets a new one.
const stubOf = (namespace: DurableObjectNamespace<KeeperObject>) => namespace.getByName("keeper")

/** Gives a function to call on every request. It arms the keeper until that has once succeeded in this isolate. */
export const armOnce = (namespace: DurableObjectNamespace<KeeperObject>): (() => void) => {
  let armed = false
  return () => {
    if (armed) return
    armed = true
    waitUntil(
      stubOf(namespace)
        .arm()
        .catch(() => (armed = false)),
    )
  }
}

export const layer = (namespace: DurableObjectNamespace<KeeperObject>): Layer.Layer<Keeper> =>
  Layer.succeed(Keeper, {
    wake: (task, at) =>
      Effect.tryPromise({
        try: () => stubOf(namespace).wake(task, at ?? Date.now()),
        catch: (cause) => new StorageError({ store: "object", cause }),
      }),
  })

/** Events on their way to plugins. A row stays until its plugin has taken the event, or a person discards it. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../../platform/Batch.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Backlog } from "../api/PackagesApi.ts"
import type { EventType } from "./Manifest.ts"

export const pluginsTask = "plugins"

export type EventData =
  | { readonly documentId: string; readonly url: string; readonly releaseId?: string }
  | { readonly documentId: string; readonly title: string; readonly by: string; readonly note: string }
  | { readonly releaseId: string; readonly name: string; readonly scheduledAt?: string; readonly reason?: string }
  | { readonly by: "rewind" | "restore" }
  | { readonly since: string; readonly actions: ReadonlyArray<string>; readonly beyondDocuments: boolean }

export interface Delivery {
  readonly plugin: string
  /** That of the run or the note that raised the event. */
  readonly id: string
  readonly type: EventType
  readonly data: EventData
  readonly at: number
  readonly attempts: number
  readonly dueAt: number
  /** Of its last attempt. */
  readonly error: string | null
}

export type PluginEvent = Pick<Delivery, "id" | "type" | "data" | "at">

export class Deliveries extends Context.Service<
  Deliveries,
  {
    /** Queues the event for each plugin that subscribes to it. Says whether any does. */
    raise(id: string, type: EventType, data: EventData, at: number): Effect.Effect<boolean, StorageError>
    /** The same for any number of events, in the batch of the commit that they tell of. */
    queue(events: ReadonlyArray<PluginEvent>): Write
    /** The plugin's event that is due first, which may be later than now. */
    next(plugin: string): Effect.Effect<Delivery | undefined, StorageError>
    /** A null `dueAt` leaves the event to a person. */
    reschedule(delivery: Delivery, to: { attempts: number; dueAt: number | null; error: string | null }): Write
    complete(delivery: Delivery): Write
    /** By plugin, of those that have one. */
    readonly backlogs: Effect.Effect<ReadonlyMap<string, Backlog>, StorageError>
    retry(plugin: string): Write
    discard(plugin: string): Write
    /** The guard "backlog", whose detail is how many events the plugin has not taken. */
    requireAtMost(plugin: string, count: number): Write
  }
>()("pawl/site/Deliveries") {}

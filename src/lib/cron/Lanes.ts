/** An app's concurrency is split among its senders, so it holds however many shards they serve. */
import type { CatalogApp } from "../../services/cron/Catalog.ts"
import { maxWaitingCalls } from "../../services/cron/Peers.ts"

export const senderCount = ({ concurrency }: CatalogApp): number => Math.ceil(concurrency / maxWaitingCalls)

export const senderName = (app: string, index: number): string => `${app}/${index}`

export const lanesOf = ({ concurrency }: CatalogApp, sender: string): number =>
  Math.max(0, Math.min(maxWaitingCalls, concurrency - maxWaitingCalls * Number(sender.split("/")[1])))

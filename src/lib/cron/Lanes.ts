/** An app's concurrency is split among its senders, so it holds however many shards they serve. */
import type { CatalogApp } from "../../services/cron/Catalog.ts"
import { maxWaitingCalls } from "../../services/cron/Peers.ts"

export const senderCount = ({ concurrency }: CatalogApp): number => Math.ceil(concurrency / maxWaitingCalls)

export const senderName = (app: string, index: number): string => `${app}/${index}`

export const lanesOf = ({ concurrency }: CatalogApp, sender: string): number =>
  Math.max(0, Math.min(maxWaitingCalls, concurrency - maxWaitingCalls * Number(sender.split("/")[1])))

/** As few senders as have so many lanes. Neighbouring values of `start` begin with different ones, each a full one. */
export const sendersWith = (app: CatalogApp, lanes: number, start: number): Array<string> => {
  const [all, full] = [senderCount(app), Math.max(1, Math.floor(app.concurrency / maxWaitingCalls))]
  const senders: Array<string> = []
  for (let index = start % full, found = 0; found < lanes && senders.length < all; index++) {
    const sender = senderName(app.name, index % all)
    senders.push(sender)
    found += lanesOf(app, sender)
  }
  return senders
}

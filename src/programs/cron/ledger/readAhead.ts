import * as Effect from "effect/Effect"
import { unlisted } from "../../../lib/cron/rules/JobIndex.ts"
import { Transaction } from "./Transaction.ts"

const maxReadAhead = 128
const readAheadMs = 100

/**
 * In a burst each exchange wants the next few jobs, and one query serves many of them. It reads twice as far each time
 * that it runs out soon, and starts afresh after a moment, so that a job that is more urgent can still go first.
 */
export const makeReadAhead = () => {
  const lists = new Map<string, { ids: ReadonlyArray<string>; size: number; until: number }>()
  return Effect.fnUntraced(function* (
    tx: Transaction,
    queues: Array<string>,
    limit: number,
    except: ReadonlyArray<string>,
  ) {
    const key = queues.join()
    const list = lists.get(key)
    const isFresh = list !== undefined && tx.now < list.until
    const isWanted = (id: string) => {
      const { queue, dueAt } = tx.row(id)?.index ?? unlisted
      return queues.includes(queue ?? "") && (dueAt ?? Infinity) <= tx.now && !except.includes(id)
    }
    if (isFresh) list.ids = list.ids.slice(Math.max(0, list.ids.findIndex(isWanted)))
    const known = isFresh ? list.ids.values().filter(isWanted).take(limit).toArray() : []
    if (known.length === limit) return known
    const size = limit + except.length + (isFresh ? Math.min(maxReadAhead, 2 * list.size) : 0)
    const ids = yield* tx.due(queues, tx.now, size)
    lists.set(key, { ids, size, until: tx.now + readAheadMs })
    return ids.filter((id) => !except.includes(id)).slice(0, limit)
  })
}

export type ReadAhead = ReturnType<typeof makeReadAhead>

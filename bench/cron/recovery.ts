import { setTimeout } from "node:timers/promises"
import { type Cron } from "./worker.ts"

/** Ticks after days of silence, and calls `meanwhile` over and over until every job has its missed slots. */
export const recover = async (
  cron: Cron,
  count: number,
  meanwhile: () => Promise<unknown> = () => setTimeout(200),
  days = 20,
) => {
  const ticked = cron.tick(days * 24 * 60)
  const isOver = async () => (await cron.client.get("/jobs?limit=0")).counts.attention >= count
  do for (let calls = 0; calls < 10; calls++) await meanwhile()
  while (!(await isOver()))
  await ticked
}

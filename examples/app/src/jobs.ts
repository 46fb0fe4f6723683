/**
 * Work is bounded in two ways. `run.remaining` limits what is taken from a queue, and the rest waits for the next
 * slot. `run.spend` fails the run before it passes a bound, for work that must not be cut short in silence.
 */
import type { Run } from "../../../fence/src/fence.ts"
import { type Board, minuteMs, notify, send } from "./board.ts"

const pageSize = 100
const processingMs = 165_000

/** Reads rows as a database would hand them over, paying for each page before it is read. */
function* paged<Row>(rows: ReadonlyArray<Row>, run: Run<"pages">): Generator<Row> {
  for (let from = 0; from < rows.length; from += pageSize) {
    run.spend("pages")
    yield* rows.slice(from, from + pageSize)
  }
}

const inGroupsOf = async <Item>(size: number, items: ReadonlyArray<Item>, work: (item: Item) => Promise<void>) => {
  for (let from = 0; from < items.length; from += size) await Promise.all(items.slice(from, from + size).map(work))
}

export const sendNotificationBatches = async (board: Board, run: Run<"batches" | "pages">) => {
  const deadline = Date.now() + processingMs
  let digests = 0
  for (const [to, pending] of paged([...board.batches].slice(0, run.remaining("batches")), run)) {
    if (Date.now() > deadline) break
    run.spend("batches")
    await send(board, { to, subject: pending.join("; ") })
    board.batches.delete(to)
    digests++
  }
  return { digests, waiting: board.batches.size }
}

export const sendPostEmails = async (board: Board, run: Run<"pages">) => {
  const deadline = Date.now() + processingMs
  let emails = 0
  for (const email of paged([...board.postEmails], run)) {
    if (Date.now() > deadline) break
    await send(board, email)
    board.postEmails.shift()
    emails++
  }
  return { emails, waiting: board.postEmails.length }
}

export const automateReports = async (board: Board, run: Run<"schedules" | "catalog" | "members">) => {
  const now = run.slot ?? Date.now()
  run.spend("catalog", board.reportSchedules.length)
  for (const schedule of board.reportSchedules
    .filter(({ dueAt }) => dueAt <= now)
    .slice(0, run.remaining("schedules"))) {
    run.spend("schedules")
    run.spend("members", schedule.group.length)
    board.reportsToWrite.push({ at: now, group: schedule.group })
    schedule.dueAt = now + schedule.everyMinutes * minuteMs
  }

  const claimed = board.reportsToWrite.splice(0, 8)
  await inGroupsOf(3, claimed, async ({ at, group }) => {
    const subject = `Report: ${board.tasks.filter(({ dueAt }) => dueAt > at).length} tasks open`
    board.reportEmails.push(...group.map((to) => ({ to, subject })))
  })

  // A batch that was begun is finished, even past the deadline.
  const deadline = Date.now() + 30_000
  for (let batch = 0; batch < 5 && Date.now() < deadline; batch++) {
    await inGroupsOf(4, board.reportEmails.splice(0, 20), (email) => send(board, email))
  }
  return { reports: claimed.length, waiting: board.reportEmails.length }
}

export const sendAnnouncements = async (board: Board) => {
  const claimed = board.announcements.splice(0, 25)
  for (const { text, members } of claimed) {
    for (const to of members) await send(board, { to, subject: text })
  }
  return { announcements: claimed.length, waiting: board.announcements.length }
}

export const remindOfDeadlines = (board: Board, run: Run<"pages" | "tasks" | "watchers">) => {
  const now = run.slot ?? Date.now()
  const leadMs = Math.max(...[...paged(board.reminderSettings, run)].map(({ leadMinutes }) => leadMinutes * minuteMs))
  const due = [...paged(board.tasks, run)].filter((task) => !task.reminded && task.dueAt - leadMs <= now)
  // Both bounds are checked before the first reminder, so that a run reminds everyone or nobody.
  run.spend("tasks", due.length)
  run.spend("watchers", due.flatMap((task) => task.watchers).length)
  for (const task of due) {
    for (const watcher of task.watchers) notify(board, watcher, `"${task.title}" is nearly due`)
    task.reminded = true
  }
  return { tasks: due.length }
}

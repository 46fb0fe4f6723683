/** A small team's task board. It lives in memory, where a real app would have its database and its mail provider. */

export interface Email {
  readonly to: string
  readonly subject: string
}

export interface Task {
  readonly title: string
  readonly dueAt: number
  readonly watchers: ReadonlyArray<string>
  reminded: boolean
}

export const makeBoard = () => ({
  reminderSettings: [{ leadMinutes: 10 }],
  tasks: [] as Array<Task>,
  /** What each person has yet to be told. */
  batches: new Map<string, Array<string>>(),
  postEmails: [] as Array<Email>,
  announcements: [] as Array<{ readonly text: string; readonly members: ReadonlyArray<string> }>,
  reportSchedules: [{ dueAt: 0, everyMinutes: 60, group: ["ada", "grace"] }],
  reportsToWrite: [] as Array<{ readonly at: number; readonly group: ReadonlyArray<string> }>,
  reportEmails: [] as Array<Email>,
  sent: [] as Array<Email>,
})
export type Board = ReturnType<typeof makeBoard>

export const minuteMs = 60_000

const kept = 200

export const send = async (board: Board, email: Email): Promise<void> => {
  board.sent = [...board.sent, email].slice(-kept)
}

export const notify = (board: Board, person: string, text: string): void => {
  board.batches.set(person, [...(board.batches.get(person) ?? []), text])
}

const people = ["ada", "grace", "edsger"]
const chores = ["Proof the dough", "Order butter", "Descale the oven", "Count the tins", "Taste the jam"]

export const addActivity = (board: Board, now: number) => {
  const minute = Math.floor(now / minuteMs)
  const title = `${chores[minute % chores.length]}`
  const watchers = people.slice(0, 1 + (minute % people.length))
  board.tasks = [...board.tasks, { title, dueAt: now + 10 * minuteMs, watchers, reminded: false }].slice(-kept)
  board.postEmails.push(...watchers.map((to) => ({ to, subject: `New task: ${title}` })))
  board.announcements.push({ text: `"${title}" is on the board`, members: people })
  return { added: title }
}

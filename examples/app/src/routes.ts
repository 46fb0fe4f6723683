// Your own app imports this from "pawl-fence".
import { fence } from "../../../fence/src/fence.ts"
import { addActivity, type Board } from "./board.ts"
import {
  automateReports,
  remindOfDeadlines,
  sendAnnouncements,
  sendNotificationBatches,
  sendPostEmails,
} from "./jobs.ts"

type Env = Readonly<Record<string, string | undefined>>

const done = async (work: object | Promise<object>) => Response.json({ ok: true, ...(await work) })

/** Three of the routes also take the secret's older name. */
const secretFallback = "VERCEL_CRON_SECRET"

export const cronRoutes = (board: Board, env: Env): Record<string, (request: Request) => Promise<Response>> => ({
  "/api/cron/sample-activity": fence((_, run) => done(addActivity(board, run.slot ?? Date.now())), { env }),
  "/api/cron/process-notification-batches": fence((_, run) => done(sendNotificationBatches(board, run)), {
    env,
    budget: { batches: 25, pages: 20 },
  }),
  "/api/cron/process-post-email-queue": fence((_, run) => done(sendPostEmails(board, run)), {
    env,
    secretFallback,
    budget: { pages: 20 },
  }),
  "/api/cron/process-report-automation": fence((_, run) => done(automateReports(board, run)), {
    env,
    secretFallback,
    budget: { schedules: 25, catalog: 1000, members: 1000 },
  }),
  "/api/cron/process-topic-announcement-queue": fence(() => done(sendAnnouncements(board)), { env, secretFallback }),
  "/api/cron/tasks/deadline-reminders": fence((_, run) => done(remindOfDeadlines(board, run)), {
    env,
    budget: { pages: 20, tasks: 500, watchers: 1000 },
  }),
})

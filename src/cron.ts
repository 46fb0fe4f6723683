/** The cron Worker. */
import jobs from "../jobs.jsonc"
import { cronControl } from "./cronControl.ts"

const worker = cronControl(jobs)

export const { CronLedger, CronSender } = worker
export default worker.handler

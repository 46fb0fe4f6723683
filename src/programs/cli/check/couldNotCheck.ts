/** The verdict on a check whose request failed, with the advice that fits the cause. */
import * as Cause from "effect/Cause"
import * as HttpClientError from "effect/http/HttpClientError"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { WorkerName } from "../../../services/cli/Endpoints.ts"
import { explain } from "../explain.ts"
import { failed, type Verdict } from "./verdict.ts"

const tokens = {
  cron: { first: "CRON_CONTROL_OPERATOR_TOKEN", least: "pawl cron tokens create NAME --role operator" },
  site: { first: "SITE_ADMIN_TOKEN", least: "pawl site tokens create NAME --may operate" },
}

const adviceFor = (worker: WorkerName) => {
  const [prefix, { first, least }] = [`PAWL_${worker.toUpperCase()}`, tokens[worker]]
  return {
    wrongToken: `Set ${prefix}_TOKEN to the Worker's ${first}. The deploy that made it kept it in .pawl/*.secrets.json.`,
    weakToken: `Set ${prefix}_TOKEN to the Worker's ${first}, or to a token from: ${least}`,
    noAnswer: `Check ${prefix}_URL and your connection, and try again. A new address can take some minutes to answer.`,
    intercepted: `A redirect, sign-in or other site answers in its place. Set ${prefix}_URL to the Worker's workers.dev address.`,
    otherWorker: `Set ${prefix}_URL to the ${worker} Worker's address, with no path. If it is, an older Pawl answers: pawl deploy ${worker}`,
    serverError: "Try again. If it lasts, see the Worker's log, and cloudflarestatus.com",
  }
}

const causeOf = (error: unknown): keyof ReturnType<typeof adviceFor> => {
  if (Predicate.isTagged(error, "Unauthorized")) return "wrongToken"
  if (Predicate.isTagged(error, "Forbidden")) return "weakToken"
  if (Predicate.isTagged(error, "NotFound") || Schema.isSchemaError(error)) return "otherWorker"
  if (Cause.isTimeoutError(error)) return "noAnswer"
  if (!HttpClientError.isHttpClientError(error)) return "serverError"
  const status = error.response?.status
  if (status === undefined) return "noAnswer"
  if (status === 404 || status === 405) return "otherWorker"
  return status < 404 ? "intercepted" : "serverError"
}

export const couldNotCheck = (worker: WorkerName, error: unknown): Verdict =>
  failed(
    `It could not be checked. ${Cause.isTimeoutError(error) ? "No answer came in time." : explain(error)}`,
    adviceFor(worker)[causeOf(error)],
  )

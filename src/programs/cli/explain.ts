/** Turns whatever ended a command into a line or two for its user. */
import * as HttpClientError from "effect/http/HttpClientError"
import * as Match from "effect/Match"
import * as PlatformError from "effect/PlatformError"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { messageOf } from "../../lib/platform/ErrorMessage.ts"
import type { Reason } from "../../services/platform/Reason.ts"
import { Refusal } from "../../services/platform/Refusals.ts"

const adviceFor = Match.type<Reason | undefined>().pipe(
  Match.tags({
    SiteNotEmpty: () => "To replace it: pawl site restore --replace",
    NotAPackage: () => "`pawl package pack` makes one.",
    Unsigned: () => "`pawl package pack` signs one.",
    Untrusted: ({ key }) => `If you know whose it is: pawl site keys trust ${key} --name NAME`,
    NotGranted: ({ plugin }) => `Review it: pawl site packages grant ${plugin}`,
    SettingUnset: ({ plugin, setting }) => `Run: pawl site packages set ${plugin} ${setting}=…`,
    EventsFailed: ({ plugin }) => `Run: pawl site packages retry ${plugin}, or discard ${plugin}`,
    RunInTrouble: ({ runId }) => `See: pawl site runs ${runId}`,
    WorkflowOverdue: ({ workflow }) => `See: pawl site runs --workflow ${workflow}`,
    FilesMissing: ({ example }) => `One is ${example}.`,
    NoOutsideCopy: () => "Run: pawl site backup --out FILE",
    RestoreUnfinished: () => "To give it up: pawl site clear",
    LeftClosed: ({ runId }) => `Run: pawl site runs ${runId} --retry`,
  }),
  Match.orElse(() => []),
)

/** A sentence from the site, followed by the command that deals with each of its reasons. */
export const withAdvice = (sentence: string, ...reasons: ReadonlyArray<Reason | undefined>): string =>
  [sentence, ...reasons.flatMap((reason) => adviceFor(reason))].join(" ")

const isRefusal = Schema.is(Refusal)

const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error

/** For an error with fields and no message, its tag and fields are the cause. */
const causeOf = (error: unknown): string =>
  Predicate.isObject(error) && !error.message ? JSON.stringify({ ...error }) : messageOf(error)

const explainHttp = ({ reason, request, response }: HttpClientError.HttpClientError): string => {
  if (response === undefined) return `No answer from ${request.url}: ${causeOf(rootCause(reason))}`
  if (response.status >= 300) return `${request.method} ${request.url} was answered with status ${response.status}.`
  return reason._tag === "StatusCodeError"
    ? `${request.url} answered with a web page, where Pawl would send JSON.`
    : `The reply of ${request.url} could not be read: ${causeOf(rootCause(reason))}`
}

const fileCauses: Partial<Record<string, string>> = {
  NotFound: "there is no such file or folder",
  PermissionDenied: "permission is denied",
  AlreadyExists: "it already exists",
}

const explainFile = ({ reason }: PlatformError.PlatformError): string =>
  "pathOrDescriptor" in reason && reason.pathOrDescriptor !== undefined
    ? `Cannot use ${reason.pathOrDescriptor}: ${fileCauses[reason._tag] ?? causeOf(rootCause(reason))}.`
    : reason.message

export const explain = (error: unknown): string => {
  if (HttpClientError.isHttpClientError(error)) return explainHttp(error)
  if (error instanceof PlatformError.PlatformError) return explainFile(error)
  return isRefusal(error) ? withAdvice(causeOf(error), error.reason) : causeOf(error)
}

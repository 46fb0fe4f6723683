/** Turns whatever ended a command into a line or two for its user. */
import * as HttpClientError from "effect/http/HttpClientError"
import * as PlatformError from "effect/PlatformError"
import * as Predicate from "effect/Predicate"

const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error

const messageOf = (error: unknown): string => {
  if (!Predicate.isObject(error)) return String(error)
  if (Predicate.isString(error.message) && error.message !== "") return error.message
  // An error with fields and no message: its tag and fields are the cause.
  return JSON.stringify({ ...error })
}

const explainHttp = ({ reason, request, response }: HttpClientError.HttpClientError): string =>
  response === undefined
    ? `No answer from ${request.url}: ${messageOf(rootCause(reason))}`
    : response.status < 300
      ? `The reply of ${request.url} could not be read: ${messageOf(rootCause(reason))}`
      : `${request.method} ${request.url} was answered with status ${response.status}.`

const fileCauses: Partial<Record<string, string>> = {
  NotFound: "there is no such file or folder",
  PermissionDenied: "permission is denied",
  AlreadyExists: "it already exists",
}

const explainFile = ({ reason }: PlatformError.PlatformError): string =>
  "pathOrDescriptor" in reason && reason.pathOrDescriptor !== undefined
    ? `Cannot use ${reason.pathOrDescriptor}: ${fileCauses[reason._tag] ?? messageOf(rootCause(reason))}.`
    : reason.message

export const explain = (error: unknown): string => {
  if (HttpClientError.isHttpClientError(error)) return explainHttp(error)
  if (error instanceof PlatformError.PlatformError) return explainFile(error)
  return messageOf(error)
}

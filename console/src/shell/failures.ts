/** The console's words for what went wrong. It shows the site's own sentence, unless that is meant for programmers. */
import { isHttpClientError } from "effect/http/HttpClientError"
import * as Match from "effect/Match"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { invalid, type Path, Refusal } from "../../../src/services/platform/Refusals.ts"
import { mainIssue } from "../../../src/services/platform/RequestErrors.ts"
import { withLocalTimes } from "./Time.tsx"
import { inWords } from "./words.ts"

/** The inputs whose labels are not simply their keys in words. */
const labels: Partial<Record<string, string>> = {
  id: "Name",
  url: "Address",
  path: "Address",
  origin: "Site address",
  urlPattern: "Address of each document",
  listingPath: "Address of the listing",
  at: "Time",
}

const labelOf = (path: Path = []): string | undefined => {
  const key = path.findLast((step) => typeof step === "string")
  return key && (labels[key] ?? inWords(key))
}

/** A check says what it expected. Beside an input, the same words say what to do. */
export const asAdvice = (problem: string): string => problem.replace(/^Expected /, "Enter ")

const lengthInWords: SchemaIssue.CheckHook = (issue) => {
  const { minLength, maxLength } = Object(issue.filter.annotations?.representation?.payload)
  const plain = minLength === 1 ? "Fill this in" : maxLength && `Shorten this: the limit is ${maxLength}`
  return SchemaIssue.defaultCheckHook(issue) ?? plain
}

/** The typed client checks a request before it is sent. What it finds reads as the site's own refusal would. */
const refusalOf = (error: unknown): Refusal | undefined => {
  if (!Schema.isSchemaError(error)) return Schema.is(Refusal)(error) ? error : undefined
  const { path, problem } = mainIssue(error.issue, lengthInWords)
  return invalid(path, problem, error.message)
}

const wordsFor = ({ message, reason, path }: Refusal): string =>
  Match.value(reason).pipe(
    Match.tags({
      Invalid: ({ problem, label = labelOf(path) }) => (label ? `${label}: ` : "") + asAdvice(problem),
      Missing: ({ noun }) => `That ${noun} does not exist, or no longer does.`,
      Changed: ({ noun }) => `Someone has changed this ${noun} since you loaded it. Nothing of yours was saved.`,
    }),
    Match.orElse(() => withLocalTimes(asAdvice(message))),
  )

/** The request may have arrived all the same. */
export const isUnanswered = (error: unknown): boolean => isHttpClientError(error) && error.response === undefined

export const messageOf = (error: unknown): string => {
  const refusal = refusalOf(error)
  if (refusal) return wordsFor(refusal)
  if (!isHttpClientError(error)) return withLocalTimes(error instanceof Error ? error.message : String(error))
  return error.response === undefined
    ? "The server could not be reached. Check your connection."
    : `The server answered with status ${error.response.status}. Its log has the cause.`
}

/** What to show beside the input at `path`, if the error is about that input or a part of it. */
export const errorAt = (error: unknown, ...path: Path): string | undefined => {
  const refusal = refusalOf(error)
  if (!refusal || path.some((step, index) => refusal.path?.[index] !== step)) return undefined
  return refusal.reason?._tag === "Invalid" ? asAdvice(refusal.reason.problem) : wordsFor(refusal)
}

/** If the error is that someone else changed the thing first, the version that they made. */
export const theirVersion = (error: unknown): number | undefined => {
  const reason = refusalOf(error)?.reason
  return reason?._tag === "Changed" ? reason.version : undefined
}

/** The keys that lead to the input which the error is about, if it is about one. */
export const pathOf = (error: unknown): Path => refusalOf(error)?.path ?? []

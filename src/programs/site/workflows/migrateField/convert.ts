/** Converts the values of one page of documents, and says what it found. Nothing is written here. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type { Converted } from "../../../../lib/site/fields/Definition.ts"
import { fieldTypes, targetsIn } from "../../../../lib/site/fields/FieldTypes.ts"
import { convertValue, fitTo, quoteValue } from "../../../../lib/site/values/Conversions.ts"
import {
  examplesListed,
  type Findings,
  maxChoiceLength,
  type Problem,
  problemsListed,
} from "../../../../services/site/migrate/MigrateField.ts"
import type { Field } from "../../../../services/site/model/Collection.ts"
import type { Content } from "../../../../services/site/model/Content.ts"
import type { Document } from "../../../../services/site/model/Document.ts"
import { limits } from "../../../../services/site/model/Limits.ts"
import { presentTargets } from "../../documents/links.ts"
import { migratedField, type Plan } from "./plan.ts"
import { unseenFailures } from "./unseen.ts"
import type { Visited } from "./walk.ts"

export const noFindings = (plan: Plan): Findings => ({
  documents: 0,
  converted: 0,
  cleared: 0,
  unconvertible: 0,
  problems: [],
  examples: [],
  options: plan.options ?? [],
})

const withinSize = (content: Content, plan: Plan, converted: Converted): Converted =>
  Result.flatMap(converted, (value) => {
    const json = JSON.stringify({ ...content.values, [plan.from.id]: value })
    return json.length * 3 > limits.documentBytes && new TextEncoder().encode(json).length > limits.documentBytes
      ? Result.fail(`would take the document past ${limits.documentBytes} bytes`)
      : converted
  })

/** Adds the value to the choices, if there is room. */
const asChoice = (choices: Set<string>, converted: Converted): Converted =>
  Result.flatMap(converted, (value) => {
    if (typeof value !== "string") return converted
    if (value.length > maxChoiceLength) return Result.fail(`is longer than a choice may be, ${maxChoiceLength}`)
    if (!choices.has(value) && choices.size >= limits.listLength) {
      return Result.fail(`would be one choice more than a select may have, ${limits.listLength}`)
    }
    choices.add(value)
    return converted
  })

interface Attempt {
  readonly document: Document
  readonly version: number
  readonly content: Content
  readonly value: Schema.Json
  readonly converted: Converted
  readonly target?: string
}

const attemptAll = Effect.fnUntraced(function* (
  plan: Plan,
  field: Field,
  page: ReadonlyArray<Visited>,
  choices: Set<string>,
) {
  const target = migratedField(plan, field, [...choices])
  const gathering = target.type === "select" && plan.options === null
  const attempts = page.flatMap(({ state, version, contents }) =>
    contents.flatMap((content): ReadonlyArray<Attempt> => {
      const value = content.values[field.id]
      if (value === undefined) return []
      const converted = convertValue(field.type, target.type, value, plan.reading)
      const fitted = gathering ? asChoice(choices, converted) : fitTo(target, converted)
      return [{ document: state, version, content, value, converted: withinSize(content, plan, fitted) }]
    }),
  )
  const named = fieldTypes[target.type].target
  if (named === undefined) return attempts

  const idsOf = ({ converted }: Attempt) => targetsIn(target.type, Result.getOrUndefined(converted))
  const present = yield* presentTargets(named, attempts.flatMap(idsOf))
  return attempts.map((attempt): Attempt => {
    const id = idsOf(attempt).find((wanted) => !present.has(wanted))
    if (id === undefined) return attempt
    return { ...attempt, target: id, converted: Result.fail("names nothing that the site has") }
  })
})

const problemOf = (
  plan: Plan,
  field: Field,
  attempt: Attempt,
  { reason, unseen, isDraftMended }: { reason: string; unseen: boolean; isDraftMended: boolean },
): Problem => {
  const { document, content, value } = attempt
  const isLive = document.live?.content === content.id
  const needed = field.required && (isLive || document.schedule !== null)
  const kept = needed
    ? ", and cannot be cleared while the field is required"
    : unseen
      ? ", which is new since the dry run"
      : ""
  const cleared = plan.reading.clear === true && kept === ""
  const advice = isLive && isDraftMended && !cleared ? ". The draft is mended, but must be published" : ""
  return {
    document: content.documentId,
    title: content.title.slice(0, 200).toWellFormed(),
    edition: document.trashed ? "trashed" : isLive ? "live" : "draft",
    value: quoteValue(value),
    reason: reason.slice(0, 300).toWellFormed() + (plan.reading.clear ? kept : "") + advice,
    cleared,
  }
}

/** The new value of each content that gets one, by the content's id, and `before` with this page's findings added. */
export const convertPage = Effect.fnUntraced(function* (
  plan: Plan,
  field: Field,
  page: ReadonlyArray<Visited>,
  before: Findings,
) {
  const choices = new Set(before.options)
  const values = new Map<string, Schema.Json>()
  const problems: Array<Problem> = []
  const examples = [...before.examples]
  const attempts = yield* attemptAll(plan, field, page, choices)
  const failed = attempts.filter(({ converted }) => Result.isFailure(converted))
  const failedContents = new Set(failed.map(({ content }) => content.id))
  const unseen = yield* unseenFailures(plan, failed)
  for (const attempt of attempts) {
    const { converted, content, value } = attempt
    if (Result.isFailure(converted)) {
      const isDraftMended = !failedContents.has(attempt.document.draft.content)
      const found = { reason: converted.failure, unseen: unseen.has(attempt), isDraftMended }
      problems.push(problemOf(plan, field, attempt, found))
    } else if (converted.success !== undefined) {
      values.set(content.id, converted.success)
      if (examples.length === examplesListed || examples.some((seen) => seen.before === quoteValue(value))) continue
      examples.push({ before: quoteValue(value), after: quoteValue(converted.success) })
    }
  }
  const cleared = problems.filter((problem) => problem.cleared).length
  const findings: Findings = {
    documents: before.documents + page.length,
    converted: before.converted + values.size,
    cleared: before.cleared + cleared,
    unconvertible: before.unconvertible + problems.length - cleared,
    problems: [...before.problems, ...problems]
      .toSorted((a, b) => Number(a.cleared) - Number(b.cleared))
      .slice(0, problemsListed),
    examples,
    options: [...choices],
  }
  return { values, findings }
})

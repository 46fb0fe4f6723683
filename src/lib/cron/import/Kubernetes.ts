/** CronJobs among Kubernetes manifests. Their schedules are read by robfig/cron, which is not quite Vixie cron. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { tidySchedule } from "../Cadence.ts"
import { callIn, execJobIn, onlyCallIn } from "./Curl.ts"
import { decodeConfig, type Found, type Trigger } from "./Trigger.ts"

const { Struct } = Schema
const maybe = <S extends Schema.Top>(schema: S) => Schema.optionalKey(Schema.NullOr(schema))
const Words = maybe(Schema.Array(Schema.Union([Schema.String, Schema.Finite])))

const Pod = Struct({
  initContainers: maybe(Schema.Array(Schema.Unknown)),
  containers: Schema.Array(Struct({ image: maybe(Schema.String), command: Words, args: Words })),
})

const CronJob = Struct({
  metadata: Struct({ name: Schema.String, namespace: maybe(Schema.String) }),
  spec: Struct({
    schedule: Schema.String,
    timeZone: maybe(Schema.String),
    suspend: maybe(Schema.Boolean),
    jobTemplate: maybe(
      Struct({ spec: Struct({ activeDeadlineSeconds: maybe(Schema.Int), template: maybe(Struct({ spec: Pod })) }) }),
    ),
  }),
})

export const isManifest = (document: unknown): boolean =>
  Predicate.hasProperty(document, "apiVersion") && Predicate.hasProperty(document, "kind")

const cronJobsIn = (document: unknown): Array<unknown> => {
  if (Predicate.hasProperty(document, "items") && Array.isArray(document.items))
    return document.items.flatMap(cronJobsIn)
  return Predicate.hasProperty(document, "kind") && document.kind === "CronJob" ? [document] : []
}

/** `?` and a step of 1 are both a plain `*` there. With any larger step, either day field may match, as in Pawl. */
const translate = (written: string): string =>
  written === "@midnight" ? "@daily" : written.replaceAll("?", "*").replace(/\*\/1(?= |$)/g, "*")

const workOf = (pod: typeof Pod.Type | undefined, command: string) => {
  const [container, ...others] = pod?.containers ?? []
  const entry = container?.command ?? (/(?:^|\/)curl(?::|@|$)/.test(container?.image ?? "") ? ["curl"] : [])
  const words = [...entry, ...(container?.args ?? [])].map((word) => String(word).replace(/^\$\((\w+)\)/, "$$$1"))
  const isShell = words[0]?.endsWith("sh") && /^-\w*c$/.test(words.at(-2) ?? "")
  const call = isShell ? onlyCallIn(words.at(-1) ?? "") : callIn(words)
  return (others.length === 0 && !pod?.initContainers?.length ? call : undefined) ?? { command, id: execJobIn(words) }
}

export const kubernetes = (
  documents: ReadonlyArray<unknown>,
  defaultZone: string | undefined,
): Result.Result<Found, string> =>
  Result.gen(function* () {
    const [triggers, notes]: [Array<Trigger>, Array<string>] = [[], []]
    for (const [index, document] of documents.flatMap(cronJobsIn).entries()) {
      const { metadata, spec } = yield* Result.mapError(
        decodeConfig(CronJob, document),
        (problem) => `CronJob ${index + 1}: ${problem}`,
      )
      const place = `CronJob ${[metadata.namespace, metadata.name].filter(Boolean).join("/")}`
      const [, zone, written = ""] = /^(?:(?:CRON_)?TZ=(\S+) )?(.*)$/.exec(tidySchedule(spec.schedule)) ?? []
      if (spec.suspend) notes.push(`${place} is suspended, and was left out.`)
      else if (written.startsWith("@every")) notes.push(`${place}: "${written}" has no fixed times, and was left out.`)
      else {
        triggers.push({
          place,
          name: metadata.name,
          schedule: translate(written),
          timezone: zone ?? spec.timeZone ?? defaultZone,
          timeoutSeconds: spec.jobTemplate?.spec.activeDeadlineSeconds ?? undefined,
          scheduler: "Kubernetes",
          ...workOf(spec.jobTemplate?.spec.template?.spec, place),
        })
      }
    }
    if (triggers.some(({ timezone }) => timezone === undefined)) {
      notes.push(
        "Without timeZone, the controller manager's zone holds, which was taken to be UTC. Give --tz if it is not.",
      )
    }
    return { triggers, notes }
  })

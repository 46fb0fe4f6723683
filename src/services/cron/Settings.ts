/** The Worker's variables and secrets. */
import type * as Redacted from "effect/Redacted"
import type * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { settingName } from "../../../fence/src/protocol.ts"
import type { Webhook } from "../platform/Webhooks.ts"
import type { AccessApplication } from "./AccessTokens.ts"

export const Mode = Schema.Literals(["off", "shadow", "active"])
export type Mode = typeof Mode.Type

export const AlertFormat = Schema.Literals(["webhook", "slack", "discord"])

export type Secret = Redacted.Redacted

export interface Target {
  readonly origin: string
  /** The bearer or, if `signs`, the key that signs each call and is never sent. */
  readonly secret: Secret
  readonly signs: boolean
  readonly headers: Record<string, Secret>
}

export interface AppSettings {
  readonly mode: Mode
  /** What a call needs, or why none can be made. */
  readonly target: Result.Result<Target, string>
  /** The current token, then the previous one. */
  readonly gateTokens: ReadonlyArray<Secret>
  readonly warnings: ReadonlyArray<string>
}

export type AlertReceiver = Webhook &
  ({ readonly type: typeof AlertFormat.Type } | { readonly type: "pagerduty"; readonly routingKey: Secret })

export interface Settings {
  readonly enabledJobs: ReadonlySet<string>
  readonly operatorTokens: ReadonlyArray<Secret>
  readonly metricsTokens: ReadonlyArray<Secret>
  readonly access: AccessApplication | undefined
  /** Those whose secrets are set, by name. */
  readonly receivers: ReadonlyMap<string, AlertReceiver>
  readonly heartbeatUrl: Secret | undefined
  readonly publicUrl: string | undefined
  readonly historyRuns: number
  /** How many run-time jobs a shard takes before new ones go to further shards. */
  readonly shardJobs: number
  readonly workerVersion: string | undefined
  readonly apps: ReadonlyMap<string, AppSettings>
  readonly secrets: ReadonlyArray<Secret>
  readonly problems: ReadonlyArray<string>
}

export const namesOf = (app: string): Record<"mode" | "origin" | "secret" | "signingKey" | "gateToken", string> => ({
  mode: `CRON_CONTROL_${settingName(app)}_MODE`,
  origin: `${settingName(app)}_ORIGIN`,
  secret: `CRON_SECRET_${settingName(app)}`,
  signingKey: `CRON_SIGNING_KEY_${settingName(app)}`,
  gateToken: `CRON_CONTROL_${settingName(app)}_GATE_TOKEN`,
})

export const howToActivate = ({ id, app, source }: Record<"id" | "app" | "source", string>): string =>
  `On the Worker, set ${namesOf(app).mode} to active${source === "file" ? ` and list ${id} in CRON_CONTROL_ENABLED_JOBS` : ""}.`

/** Calls to apps and to the heartbeat. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { HttpMethod } from "effect/http/HttpMethod"
import * as Schema from "effect/Schema"

/** Cloudflare queues an invocation's seventh call until one of six has its response headers. */
export const maxWaitingCalls = 6

export class ConnectionLost extends Schema.TaggedError<ConnectionLost>()("ConnectionLost", {}) {}

export interface PeerRequest {
  readonly url: string
  readonly method: HttpMethod
  readonly headers: Readonly<Record<string, string>>
  readonly body?: string | undefined
}

export interface PeerReply {
  readonly status: number
  readonly headers: Headers
  /** Read to its end. Empty if it was over 4 MiB. */
  readonly body: string
}

export class Peers extends Context.Service<
  Peers,
  {
    /** One attempt, past any cache. A redirect is returned, never followed. */
    send(request: PeerRequest): Effect.Effect<PeerReply, ConnectionLost>
  }
>()("pawl/cron/Peers") {}

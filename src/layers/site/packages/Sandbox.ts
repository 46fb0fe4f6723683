import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { messageOf } from "../../../lib/platform/ErrorMessage.ts"
import { type Job, Outcome, Sandbox, sandboxLimits } from "../../../services/site/packages/Sandbox.ts"

export type Runner = (job: Job) => Promise<Response>

const maxReplyBytes = 2 ** 20

const outcomeOf = (reply: Response) =>
  Stream.fromReadableStream({ evaluate: () => reply.body as ReadableStream<Uint8Array>, onError: messageOf }).pipe(
    Stream.limitBytes(maxReplyBytes, () => Stream.fail("Its memory and logs come to more than 1 MiB")),
    Stream.decodeText(),
    Stream.mkString,
    Effect.flatMap(Schema.decodeEffect(Schema.fromJsonString(Outcome))),
  )

/** Without a runner, the deployment has no Dynamic Workers. */
export const layer = (runner: Runner | undefined): Layer.Layer<Sandbox> =>
  Layer.succeed(Sandbox, {
    available: runner !== undefined,
    run: (job) =>
      Effect.tryPromise({ try: () => runner!(job), catch: messageOf }).pipe(
        Effect.flatMap(outcomeOf),
        Effect.timeoutOrElse({
          duration: sandboxLimits.wallMs,
          orElse: () => Effect.fail(`It did not finish in ${sandboxLimits.wallMs / 1000} seconds`),
        }),
        Effect.catch((cause) => Effect.succeed({ error: messageOf(cause) })),
      ),
  })

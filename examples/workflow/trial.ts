/** A Workflow of your own on Pawl's step bridge: welcome someone, wait out their trial, and remind them. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { sleepUntil } from "pawl/programs/sleepUntil"
import { implementWorkflow } from "pawl/programs/workflow"
import { CurrentRun, step } from "pawl/services/Steps"
import { defineWorkflow } from "pawl/services/Workflow"

/** An answer: trying again would not change it. */
export class Bounced extends Schema.TaggedError<Bounced>()("Bounced", { address: Schema.String }) {}

export class MailerDown extends Schema.TaggedError<MailerDown>()("MailerDown", { message: Schema.String }) {}

export class Mailer extends Context.Service<
  Mailer,
  {
    /** A step runs at least once, so the provider must drop a second mail with the same key. */
    send(mail: { key: string; address: string; subject: string }): Effect.Effect<void, Bounced | MailerDown>
  }
>()("example/Mailer") {}

export const Trial = defineWorkflow({
  name: "Trial",
  binding: "TRIAL",
  params: Schema.Struct({ address: Schema.String }),
  result: Schema.Literals(["reminded", "bounced"]),
})

const trialMs = 14 * 24 * 60 * 60 * 1000

const retry = Schedule.exponential("10 seconds").pipe(Schedule.upTo({ times: 5 }))

const mail = (name: string, address: string, subject: string) =>
  step(
    name,
    Effect.gen(function* () {
      const run = yield* CurrentRun
      yield* (yield* Mailer).send({ key: `${run.id}/${name}`, address, subject })
    }),
    { errors: Bounced, retry },
  )

export const trial = implementWorkflow(
  Trial,
  Effect.fn("trial")(
    function* ({ address }) {
      const startedAt = yield* step("note the time", Clock.currentTimeMillis, { result: Schema.Finite })
      yield* mail("welcome", address, "Welcome")
      yield* sleepUntil("wait for the trial to end", startedAt + trialMs)
      yield* mail("remind", address, "Your trial ends today")
      return "reminded" as const
    },
    Effect.catchTag("Bounced", () => Effect.succeed("bounced" as const)),
  ),
)

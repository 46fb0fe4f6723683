/** Two weeks pass in milliseconds, with no workerd. Run it with `node --test`. */
import assert from "node:assert/strict"
import { test } from "node:test"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import { Engine, host } from "pawl/layers/memory/Engine"
import * as Platform from "pawl/layers/memory/Platform"
import { Runs } from "pawl/services/Runs"
import { Bounced, Mailer, MailerDown, Trial, trial } from "./trial.ts"

const runTrial = (mailer: Mailer["Service"]) =>
  Effect.gen(function* () {
    const id = yield* (yield* Runs).start(Trial, { address: "ada@example.com" }, { actor: "test" })
    return yield* (yield* Engine).finish(id)
  }).pipe(
    Effect.provide(
      host([trial]).pipe(
        Layer.provideMerge([Layer.succeed(Mailer, mailer), Platform.layer]),
        Layer.provideMerge(TestClock.layer()),
      ),
    ),
    Effect.runPromise,
  )

await test("sends both mails through an outage", async () => {
  const sent: Array<string> = []
  let failures = 2
  const run = await runTrial({
    send: ({ subject }) =>
      failures-- > 0 ? Effect.fail(new MailerDown({ message: "503" })) : Effect.sync(() => void sent.push(subject)),
  })
  assert.deepEqual([run.status, run.result, sent], ["complete", "reminded", ["Welcome", "Your trial ends today"]])
})

await test("gives up at once on an address that bounces", async () => {
  let attempts = 0
  const run = await runTrial({ send: ({ address }) => (attempts++, Effect.fail(new Bounced({ address }))) })
  assert.deepEqual([run.status, run.result, attempts], ["complete", "bounced", 1])
})

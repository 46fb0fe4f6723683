import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import { Output } from "../../../services/cli/Output.ts"
import { minuteMs } from "../../../services/platform/Durations.ts"
import { explain } from "../explain.ts"

const tick = Effect.fnUntraced(
  function* (cronUrl: string, scheduledTime: number) {
    const client = HttpClient.filterStatusOk(yield* HttpClient.HttpClient)
    const urlParams = { cron: "* * * * *", time: scheduledTime }
    yield* (yield* client.get(`${cronUrl}/cdn-cgi/local/scheduled`, { urlParams })).text
  },
  Effect.catch((error) => Output.use((output) => output.note(`A tick failed. ${explain(error)}`))),
)

/** Stands in for Cloudflare's trigger, which never fires locally. A slow tick does not hold up the next. */
export const tickEachMinute = Effect.fnUntraced(function* (cronUrl: string) {
  let ticked = 0
  while (true) {
    const now = yield* Clock.currentTimeMillis
    const minute = now - (now % minuteMs)
    // A timer may fire a moment early, still inside the minute just ticked.
    if (minute !== ticked) yield* Effect.forkChild(tick(cronUrl, minute))
    ticked = minute
    yield* Effect.sleep(minute + minuteMs - now)
  }
})

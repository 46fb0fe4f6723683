import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { Output } from "../../../services/cli/Output.ts"
import { explain } from "../explain.ts"

const tick = Effect.fnUntraced(
  function* (cronUrl: string, scheduledTime: number) {
    const client = HttpClient.filterStatusOk(yield* HttpClient.HttpClient)
    const urlParams = { cron: "* * * * *", time: scheduledTime }
    yield* (yield* client.get(`${cronUrl}/cdn-cgi/local/scheduled`, { urlParams })).text
  },
  Effect.catch((error) => Output.use((output) => output.note(`A tick failed. ${explain(error)}`))),
)

/** As on Cloudflare, where each Worker's trigger fires at a second of its own. */
export const defaultTriggerSecond = 37

/** Stands in for Cloudflare's trigger, which never fires locally. A slow tick does not hold up the next. */
export const tickEachMinute = Effect.fnUntraced(function* (cronUrl: string, second: number) {
  let time = yield* Clock.currentTimeMillis
  while (true) {
    yield* Effect.forkChild(tick(cronUrl, time))
    // A timer may fire a moment early, still before the time just ticked.
    const now = yield* Clock.currentTimeMillis
    time = (Math.floor((Math.max(now, time) - second * 1000) / minuteMs) + 1) * minuteMs + second * 1000
    yield* Effect.sleep(time - now)
  }
})

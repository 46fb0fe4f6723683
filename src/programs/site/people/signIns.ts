/** Seeing and ending sign-ins. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { deviceOf } from "../../../lib/site/UserAgents.ts"
import { Background } from "../../../services/platform/Background.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { type SignIn, SignIns } from "../../../services/site/SignIns.ts"
import { presentedSignIn } from "./browser.ts"
import { writeAll } from "./refusals.ts"

export const noteUse = Effect.fnUntraced(function* ({ id, usedAt }: SignIn) {
  const now = yield* Clock.currentTimeMillis
  if (usedAt + hourMs <= now) yield* (yield* Background).run(writeAll((yield* SignIns).markUsed(id, now)))
})

export const listSignIns = Effect.fnUntraced(function* (personId: string) {
  const presented = yield* presentedSignIn
  const found = yield* (yield* SignIns).list(personId, yield* Clock.currentTimeMillis)
  return { signIns: found.map((one) => ({ ...one, device: deviceOf(one.userAgent), current: one.id === presented })) }
})

export const endSignIn = Effect.fn("endSignIn")(function* (id: string) {
  const { signIns } = yield* listSignIns((yield* CurrentActor).id)
  if (!signIns.some((own) => own.id === id)) return yield* missing("sign-in", id)
  yield* writeAll((yield* SignIns).end(id))
})

/** All but the one with which this request is made. */
export const endSignIns = Effect.fn("endSignIns")(function* (personId: string) {
  yield* writeAll((yield* SignIns).endOthers(personId, (yield* presentedSignIn) ?? ""))
})

import { useIdle } from "@mantine/hooks"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import { useEffect } from "react"
import { send, useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { inTime } from "../inTime.ts"
import type { Draft } from "./Draft.ts"

/** How often the editor asks. A hidden tab does not ask at all, and asks at once when it is shown. */
const intervalsMs = { together: 2000, alone: 5000, idle: 30_000 }
const idleAfterMs = 5 * 60_000

/** Gives the others who have the document open, and hands their changes to the draft. */
export const usePresence = (draft: Draft, id = ""): ReadonlyArray<string> => {
  const isIdle = useIdle(idleAfterMs, { initialState: false })
  const checkIn = Effect.gen(function* () {
    const version = draft.state.document?.version ?? 0
    const news = yield* site.documents.checkIn({ params: { id }, payload: { version } }).pipe(inTime())
    draft.hear(version, news)
    return news.others
  })
  const { data, isError } = useRead(["presence", draft.identity], checkIn, {
    enabled: id !== "",
    refetchInterval: ({ state }) => intervalsMs[isIdle ? "idle" : state.data?.length ? "together" : "alone"],
    networkMode: "online",
    retry: false,
    gcTime: 0,
  })
  useEffect(() => {
    if (id === "") return undefined
    // `keepalive` lets the request outlive the page. If it is lost, the presence lapses by itself.
    const leaving = site.documents
      .leave({ params: { id } })
      .pipe(Effect.provideService(FetchHttpClient.RequestInit, { keepalive: true }), Effect.ignore)
    const leave = () => void (navigator.onLine && send(leaving))
    addEventListener("pagehide", leave)
    return () => (removeEventListener("pagehide", leave), leave())
  }, [id])
  return isError ? [] : (data ?? [])
}

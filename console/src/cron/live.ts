/** Reads that keep themselves up to date, and fail when the Worker hangs, so that old data never passes for new. */
import type { QueryKey } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import { usePages, useRead } from "../shell/requests.ts"

export const refreshMs = 5000

const inTime = <A, E>(call: Effect.Effect<A, E>): Effect.Effect<A, E | Error> =>
  Effect.timeoutOrElse(call, {
    duration: "10 seconds",
    orElse: () => Effect.fail(new Error("The Worker has not answered for 10 seconds.")),
  })

export const useLive = <A, E>(
  key: QueryKey,
  call: Effect.Effect<A, E>,
  options: Parameters<typeof useRead<A, E | Error>>[2] = {},
) => useRead(key, inTime(call), { refetchInterval: refreshMs, ...options })

export const useLivePages = <A extends { readonly next: string | null }, E, Item>(
  key: QueryKey,
  call: (page: { after?: string }) => Effect.Effect<A, E>,
  itemsOf: (page: A) => ReadonlyArray<Item>,
) => usePages(key, (page) => inTime(call(page)), itemsOf, { refetchInterval: refreshMs })

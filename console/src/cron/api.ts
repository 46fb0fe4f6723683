import * as Effect from "effect/Effect"
import { useSyncExternalStore } from "react"
import { operatorHeader } from "../../../src/services/cron/api/Auth.ts"
import { CronApi } from "../../../src/services/cron/CronApi.ts"
import { clientOf, queryClient } from "../shell/requests.ts"

export interface Operator {
  readonly name: string
  readonly token: string
}

// The token is kept for this tab only, and goes when the tab is closed.
const storageKey = "pawl-operator"
let operator: Operator | null = JSON.parse(sessionStorage.getItem(storageKey) ?? "null")
const changes = new EventTarget()

export const setOperator = (next: Operator | null): void => {
  operator = next
  sessionStorage.setItem(storageKey, JSON.stringify(next))
  if (next === null) queryClient.removeQueries()
  changes.dispatchEvent(new Event("change"))
}

const onChange = (listener: () => void) => {
  changes.addEventListener("change", listener)
  return () => changes.removeEventListener("change", listener)
}

export const useOperator = (): Operator | null => useSyncExternalStore(onChange, () => operator)

export const clientFor = (current: () => Operator | null) =>
  Effect.runSync(
    clientOf(CronApi, {
      headers: () => ({
        authorization: `Bearer ${current()?.token ?? ""}`,
        [operatorHeader]: encodeURIComponent(current()?.name ?? ""),
      }),
      onUnauthorized: () => setOperator(null),
    }),
  )

/** The cron Worker's API, as the operator who signed in. */
export const cron = clientFor(() => operator)

import * as Effect from "effect/Effect"
import { useReducer, useSyncExternalStore } from "react"
import { meets } from "../../../src/lib/cron/rules/Roles.ts"
import {
  type Caller,
  keyHeader,
  operatorHeader,
  revisionHeader,
  scriptHeader,
} from "../../../src/services/cron/api/Auth.ts"
import { CronApi } from "../../../src/services/cron/CronApi.ts"
import { clientOf, queryClient } from "../shell/requests.ts"

export interface Credentials {
  /** Empty for someone whom Cloudflare Access has signed in. */
  readonly token: string
  /** Only the shared operator token needs one. */
  readonly name: string
}

export interface Operator extends Credentials {
  readonly caller: Caller
}

// The token is kept for this tab only, and goes when the tab is closed.
const storageKey = "pawl-cron-session"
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

/** Whether the person's role is this one or above. The Worker decides: this only hides what it would refuse. */
export const hasRole = (role: "operator" | "admin"): boolean => operator !== null && meets(operator.caller, { role })

export const clientFor = (current: () => Credentials | null, headers: Record<string, string> = {}) =>
  Effect.runSync(
    clientOf(CronApi, {
      headers: () => ({
        ...(current()?.token && { authorization: `Bearer ${current()?.token}` }),
        // It also makes Access answer 401, and not a redirect, once its session has ended.
        [scriptHeader]: "XMLHttpRequest",
        [operatorHeader]: encodeURIComponent(current()?.name ?? ""),
        ...headers,
      }),
      onUnauthorized: () => operator && setOperator(null),
    }),
  )

/** The cron Worker's API, as the operator who signed in. */
export const cron = clientFor(() => operator)

/** For an action that happens once however often it is sent under this key, and only to a job at `revision`. */
export const keyed = (key: string, revision?: string) =>
  clientFor(() => operator, { [keyHeader]: key, ...(revision !== undefined && { [revisionHeader]: revision }) })

/** A key, and what to call once its action has been answered. */
export const useKey = (): readonly [key: string, renew: () => void] =>
  useReducer(
    () => crypto.randomUUID(),
    undefined,
    () => crypto.randomUUID(),
  )

const tabKey = crypto.randomUUID()

/**
 * For an action on a job as it is on screen. Every press on the same revision has the same key, so a double click, or a
 * second try after a lost reply, acts once.
 */
export const actingOn = ({ revision }: { readonly revision: string }) => keyed(`${tabKey}.${revision}`, revision)

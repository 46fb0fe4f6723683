import * as Effect from "effect/Effect"
import { createContext, use } from "react"
import type { Permission } from "../../../src/services/site/Access.ts"
import type { Me } from "../../../src/services/site/api/PeopleApi.ts"
import { requestKey } from "../../../src/services/site/ConsolePage.ts"
import { SiteApi } from "../../../src/services/site/SiteApi.ts"
import { clientOf, queryClient, useRead } from "../shell/requests.ts"
import { keys, takeKeys } from "./keys.ts"

export const meKey = ["me"]

/** The site's API, as the person whose cookie this browser holds. */
export const site = Effect.runSync(
  clientOf(SiteApi, {
    headers: () => ({ [requestKey]: keys[requestKey] ?? "" }),
    onReply: (headers) => takeKeys((name) => headers[name]),
    // Asking who is signed in then fails too, which brings up the form to sign in again.
    onUnauthorized: (url) => {
      if (/\/api\/admin\/(?!me$)/.test(url)) void queryClient.invalidateQueries({ queryKey: meKey })
    },
  }),
)

export const MeContext = createContext<Me | undefined>(undefined)

export const useMe = (): Me => use(MeContext)!

export const useCan = (): ((permission: Permission) => boolean) => {
  const { permissions } = useMe()
  return (permission) => permissions.includes(permission)
}

export const useActors = () => useRead(["names"], site.people.names(), { staleTime: 60_000 })

/** Gives the name of an actor, and of the token that they used, as versions and runs record them. */
export const useNames = (): ((actor: string, token?: string | null) => string) => {
  const { data } = useActors()
  return (actor, token) => {
    if (data === undefined) return "…"
    const name = data.names[actor] ?? "Someone who has left"
    return token ? `${name} via ${data.tokens[token]?.name ?? "a new token"}` : name
  }
}

export const useSettings = () => useRead(["settings"], site.settings.get({ query: {} }))

export const useCollections = () =>
  useRead(
    ["collections"],
    Effect.map(site.collections.list(), ({ collections }) => collections),
  )

/** Without the permission "others", people change only what they made. */
export const useMayChange = (): ((made: { readonly owner: string }) => boolean) => {
  const { id, permissions } = useMe()
  const { data } = useActors()
  return ({ owner }) => (data?.sameAs[owner] ?? owner) === id || permissions.includes("others")
}

/** The bridge from a contract's typed client to React. A call of the client is an Effect, which these hooks run. */
import { notifications } from "@mantine/notifications"
import {
  type MutateOptions,
  QueryClient,
  type QueryKey,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from "@tanstack/react-query"
import { useCallback, useRef } from "react"
import * as Effect from "effect/Effect"
import type * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import type * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import { isHttpClientError } from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { messageOf } from "./failures.ts"

interface Connection {
  readonly headers?: () => Record<string, string>
  readonly onReply?: (headers: Readonly<Record<string, string>>) => void
  /** Called with the path of each request that is answered 401. */
  readonly onUnauthorized: (url: string) => void
}

/** Run it once, where the contract's type is known. */
export const clientOf = <Id extends string, Groups extends HttpApiGroup.Constraint>(
  api: HttpApi.HttpApi<Id, Groups>,
  { headers = () => ({}), onReply, onUnauthorized }: Connection,
) =>
  HttpApiClient.make(api, {
    baseUrl: location.origin,
    transformClient: (client) =>
      client.pipe(
        HttpClient.mapRequest((request) => HttpClientRequest.setHeaders(request, headers())),
        HttpClient.tap((reply) => Effect.sync(() => onReply?.(reply.headers))),
        HttpClient.tap(({ status, request }) => Effect.sync(() => status === 401 && onUnauthorized(request.url))),
      ),
    // So a SchemaError that reaches a screen is always about what was typed.
    transformResponse: Effect.mapError((error) =>
      Schema.isSchemaError(error)
        ? new Error("The server's reply could not be read. Reload the page.", { cause: error })
        : error,
    ),
  }).pipe(Effect.provide(FetchHttpClient.layer))

/** Rejects with the contract's own error. */
export const send = <A, E>(call: Effect.Effect<A, E>, signal?: AbortSignal): Promise<A> =>
  Effect.runPromise(call, { signal })

/** The Worker was not reached, or could not serve the request just then. */
export const isTransient = (error: unknown): boolean =>
  isHttpClientError(error) || Predicate.isTagged(error, "Unavailable")

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: (failures, error) => failures < 2 && isTransient(error), networkMode: "always" },
    // A change that waited in silence for the network could go out long after it was meant.
    mutations: { networkMode: "always" },
  },
})

/** Reads again all that is on screen, and marks the rest as out of date. */
export const refresh = (): Promise<void> => queryClient.invalidateQueries()

export const notify = (message: string): void => void notifications.show({ message, withBorder: true })

export const notifyFailure = (error: unknown): void =>
  void notifications.show({ message: messageOf(error), color: "red", withBorder: true, autoClose: 10_000 })

/** `key` must hold all that the call depends on. */
export const useRead = <A, E>(
  key: QueryKey,
  call: Effect.Effect<A, E>,
  options: Omit<UseQueryOptions<A, E>, "queryKey" | "queryFn"> = {},
) => useQuery<A, E>({ queryKey: key, queryFn: ({ signal }) => send(call, signal), ...options })

/** A list that the API gives page by page. `data` is the items of all pages so far; `<More>` asks for the next. */
export const usePages = <A extends { readonly next: string | null }, E, Item>(
  key: QueryKey,
  call: (page: { after?: string }) => Effect.Effect<A, E>,
  itemsOf: (page: A) => ReadonlyArray<Item>,
  options: { readonly refetchInterval?: number } = {},
) =>
  useInfiniteQuery({
    ...options,
    queryKey: key,
    queryFn: ({ pageParam, signal }) => send(call(pageParam), signal),
    initialPageParam: {} as { after?: string },
    getNextPageParam: ({ next }) => (next === null ? undefined : { after: next }),
    select: ({ pages }) => pages.flatMap(itemsOf),
  })

interface ActionOptions<Input, A> {
  /** Said once it has succeeded. */
  readonly done?: string
  readonly onSuccess?: (result: A, input: Input) => unknown
  /** The screen shows `error` itself, with `<Failure>`. Otherwise a notification does. */
  readonly inline?: boolean
}

/** A change. Once it succeeds, everything on screen is read again. Asking again while it is under way does nothing. */
export const useAction = <A, E, Input = void>(
  call: (input: Input) => Effect.Effect<A, E>,
  { done, onSuccess, inline }: ActionOptions<Input, A> = {},
) => {
  // A second click can come before the render that disables the button.
  const underWay = useRef(new Set<Input>())
  const mutation = useMutation<A, E, Input>({
    mutationFn: (input) => send(call(input)),
    onSettled: (_result, _error, input) => void underWay.current.delete(input),
    onSuccess: async (result, input) => {
      await refresh()
      if (done) notify(done)
      await onSuccess?.(result, input)
    },
    onError: (error) => {
      if (!inline) notifyFailure(error)
      // What the change was made to is out of date, and would be at the next try too.
      if (Predicate.isTagged(error, "Conflict")) void refresh()
    },
  })
  const start = mutation.mutate as (input: Input, options?: MutateOptions<A, E, Input>) => void
  const mutate = useCallback(
    (input: Input, options?: MutateOptions<A, E, Input>) => {
      if (underWay.current.has(input)) return
      underWay.current.add(input)
      start(input, options)
    },
    [start],
  )
  return { ...mutation, mutate }
}

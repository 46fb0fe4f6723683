import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { useState } from "react"
import type { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { limits } from "../../../../src/services/site/model/Limits.ts"
import { useAction } from "../../shell/requests.ts"
import { site, useMayChange } from "../api.ts"

export type Filter = Omit<Parameters<typeof site.documents.list>[0]["query"], "after" | "limit">

export interface Selection {
  /** Each has the version that was ticked. The list refreshes itself, and Publish must send no words that nobody saw. */
  readonly documents: ReadonlyArray<DocumentSummary>
  readonly has: (id: string) => boolean
  readonly toggle: (document: DocumentSummary) => void
  readonly set: (documents: ReadonlyArray<DocumentSummary>) => void
  /** All that match the filter, on screen or not. */
  readonly selectAll: () => void
  readonly isSelectingAll: boolean
}

const allMatching = (filter: Filter) =>
  Stream.paginate({} as { after?: string }, (page) =>
    Effect.map(
      site.documents.list({ query: { ...filter, ...page, limit: limits.pageSize } }),
      ({ documents, next }) => [documents, Option.map(Option.fromNullOr(next), (after) => ({ after }))] as const,
    ),
  ).pipe(Stream.runCollect)

const byId = (documents: ReadonlyArray<DocumentSummary>) => new Map(documents.map((one) => [one.id, one]))

/** `shown` is what the list has loaded, and `hasMore` whether others match too. */
export const useSelection = (filter: Filter, shown: ReadonlyArray<DocumentSummary>, hasMore: boolean): Selection => {
  const mayChange = useMayChange()
  const [ticked, setTicked] = useState(byId([]))
  const set = (documents: ReadonlyArray<DocumentSummary>) => setTicked(byId(documents.filter(mayChange)))
  const loadAll = useAction(() => allMatching(filter), { onSuccess: (all) => set([...all, ...shown]) })
  const rows = byId(shown)
  const documents = [...ticked.values()]
    .filter(({ id }) => hasMore || rows.has(id))
    .map((document) => ({ ...(rows.get(document.id) ?? document), version: document.version }))
  return {
    documents,
    has: (id) => ticked.has(id),
    toggle: (document) =>
      set(ticked.has(document.id) ? documents.filter(({ id }) => id !== document.id) : [...documents, document]),
    set,
    selectAll: () => (hasMore ? loadAll.mutate() : set(shown)),
    isSelectingAll: loadAll.isPending,
  }
}

import { useEffect, useEffectEvent } from "react"
import { hasEnded, type Run } from "../../../src/services/platform/Runs.ts"
import { refresh, useRead } from "../shell/requests.ts"
import { RunSteps } from "../shell/RunSteps.tsx"
import { Loaded } from "../shell/States.tsx"
import { site } from "./api.ts"

/** Follows a run until it ends. Then everything on screen is read again, and `onEnd` is called once. */
export const useRun = (id: string | undefined, onEnd?: (run: Run) => void) => {
  const query = useRead(["run", id], site.runs.get({ params: { id: id ?? "" } }), {
    enabled: id !== undefined,
    refetchInterval: ({ state: { data, dataUpdateCount } }) => {
      if (data && hasEnded(data.status)) return false
      if (data?.wakeAt) return Math.min(30_000, Math.max(1000, Date.parse(data.wakeAt) - Date.now()))
      return Math.min(1000, 100 * (dataUpdateCount + 1))
    },
  })
  const ended = query.data !== undefined && hasEnded(query.data.status)
  const end = useEffectEvent(() => {
    void refresh()
    if (query.data) onEnd?.(query.data)
  })
  useEffect(() => {
    if (ended) end()
  }, [id, ended])
  return query
}

export const LiveRun = ({ id, onEnd }: { id: string; onEnd?: (run: Run) => void }) => (
  <Loaded query={useRun(id, onEnd)}>{(run) => <RunSteps run={run} />}</Loaded>
)

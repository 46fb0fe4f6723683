import { Anchor, Button, CloseButton, Group } from "@mantine/core"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { RotateCw } from "lucide-react"
import type { ReactNode } from "react"
import { Link, useSearchParams } from "react-router"
import { hasEnded, type Run, type RunSummary } from "../../../../src/services/platform/Runs.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Section } from "../../shell/Page.tsx"
import { useAction } from "../../shell/requests.ts"
import { RunSteps } from "../../shell/RunSteps.tsx"
import { Loaded } from "../../shell/States.tsx"
import { site, useCan } from "../api.ts"
import { useRun } from "../LiveRun.tsx"

/** Undefined until the run has ended with a result of this shape. */
export const resultOf = <A, I>(schema: Schema.Codec<A, I>, run: Run): A | undefined =>
  Option.getOrUndefined(Schema.decodeUnknownOption(schema)(run.result))

/** The run that a screen started is named in its address, so that a reload or a colleague finds it again. */
export const useFollowing = () => {
  const [params, setParams] = useSearchParams()
  return {
    runId: params.get("run") ?? undefined,
    follow: ({ runId }: { runId: string }) => setParams({ run: runId }),
    close: () => setParams({}),
  }
}

/** Its name is the user's own, whatever it looks like. */
export const RunLabel = ({ run }: { run: RunSummary }) =>
  run.label !== null && (
    <span translate="no" style={{ overflowWrap: "anywhere" }}>
      {run.label}
    </span>
  )

const stakes: Record<string, string> = {
  ImportContent:
    "If it was to replace or clear the site, it does so to the site as it is now, with all that was written since it failed.",
  RestoreVersion: "If it was a rewind, it takes back the same changes. Later edits stay.",
}

const askToRetry = ({ id, workflow }: RunSummary) =>
  confirm({
    title: "Retry this run?",
    consequence: `It goes on with what was asked for then. ${stakes[workflow] ?? ""}`,
    label: "Retry the run",
    harmless: stakes[workflow] === undefined,
    action: site.runs.retry({ params: { id } }),
    done: "The run is started again.",
  })

/** What can be done about a run that has failed. Nothing for any other. */
export const FailureActions = ({ run, size = "sm" }: { run: RunSummary; size?: "xs" | "sm" }) => {
  const dismiss = useAction(() => site.runs.dismiss({ params: { id: run.id } }), {
    done: "Health no longer warns of it.",
  })
  return (
    useCan()("operate") &&
    run.status === "failed" && (
      <Group gap="xs">
        {run.retryable && (
          <Button variant="default" size={size} leftSection={<RotateCw />} onClick={() => askToRetry(run)}>
            Retry
          </Button>
        )}
        {!run.dismissed && (
          <Button variant="default" size={size} loading={dismiss.isPending} onClick={() => dismiss.mutate()}>
            Dismiss
          </Button>
        )}
      </Group>
    )
  )
}

interface Props {
  readonly title: (run: Run) => string
  /** The run's outcome. While this gives nothing, its steps are shown. */
  readonly children: (run: Run) => ReactNode
}

export const FollowedRun = ({ title, children }: Props) => {
  const { runId, close } = useFollowing()
  const query = useRun(runId)
  if (runId === undefined) return null
  return (
    <Loaded query={query}>
      {(run) => (
        <Section
          title={title(run)}
          description={hasEnded(run.status) ? <RunLabel run={run} /> : "It goes on if you close this page."}
          actions={
            hasEnded(run.status) && (
              <>
                <Anchor component={Link} to={`/health/runs/${run.id}`} size="sm">
                  See its steps
                </Anchor>
                <CloseButton onClick={close} />
              </>
            )
          }
        >
          {children(run) || <RunSteps run={run} />}
          <FailureActions run={run} />
        </Section>
      )}
    </Loaded>
  )
}

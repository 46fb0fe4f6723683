/** Says what a rewind would do, and then does it. The address holds how far: `before` a commit, or `undo` a run. */
import { Button, NativeSelect, SimpleGrid, TextInput } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import { CircleCheck } from "lucide-react"
import { useNavigate, useSearchParams } from "react-router"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import type { RewindRequest } from "../../../../../src/services/site/api/TimeTravelApi.ts"
import { isLimited, RewindReport } from "../../../../../src/services/site/rewind/RestoreVersion.ts"
import { confirm } from "../../../shell/confirm.tsx"
import { useValues } from "../../../shell/Form.tsx"
import { Page, Section } from "../../../shell/Page.tsx"
import { useRead } from "../../../shell/requests.ts"
import { RunSteps } from "../../../shell/RunSteps.tsx"
import { Empty, Failure, Loaded } from "../../../shell/States.tsx"
import { formatTime, fromLocalInput, localZone, toLocalInput } from "../../../shell/Time.tsx"
import { site, useCollections } from "../../api.ts"
import { useRun } from "../../LiveRun.tsx"
import { resultOf } from "../FollowedRun.tsx"
import { authorOf, AuthorSelect } from "./AuthorSelect.tsx"
import { Changes, Summary } from "./Report.tsx"

const hourMs = 3_600_000

const Verdict = ({ request, report }: { request: RewindRequest; report: RewindReport }) => {
  const navigate = useNavigate()
  const { changes, obstacles, conflicts, seen, to } = report
  if (changes.count + obstacles.count + conflicts.count === 0) {
    return <Empty icon={CircleCheck} title="Nothing to take back" description="The site is already as it was then." />
  }
  const verb = request.run === undefined ? "Rewind" : "Undo"
  const at = request.to ?? to.at
  const moment = at === 0 ? "when the site was new" : `at ${formatTime(at)}`
  const ask = () =>
    confirm({
      title: `${verb} ${counted(changes.count, "change")}?`,
      consequence: `Visitors see the result at once. No version is removed, so this can itself be undone. Whatever has been edited since the preview stays.`,
      label: verb,
      action: site.timeTravel.rewind({ payload: { ...request, seen } }),
      onSuccess: ({ runId }) => navigate(`/time-travel?run=${runId}`),
    })
  const action = (
    <Button disabled={obstacles.count > 0 || changes.count === 0} onClick={ask}>
      {verb} {counted(changes.count, "change")}
    </Button>
  )
  const reach = isLimited(request) ? "Only this goes back" : "The whole site goes back"
  return (
    <Section
      title="What would change"
      description={`${reach} to how it was ${moment}. Nothing has changed yet.`}
      actions={action}
    >
      <Summary {...report} />
      {changes.count > 0 && <Changes {...report} />}
    </Section>
  )
}

const Preview = ({ request }: { request: RewindRequest }) => {
  // Each request starts a run, so a refresh of the screen must not repeat it.
  const started = useRead(["preview", request], site.timeTravel.rewind({ payload: { ...request, dryRun: true } }), {
    staleTime: "static",
    gcTime: 0,
  })
  const query = useRun(started.data?.runId)
  if (started.error) return <Failure error={started.error} retry={started.refetch} />
  return (
    <Loaded query={query}>
      {(run) => {
        const report = resultOf(RewindReport, run)
        if (report) return <Verdict request={request} report={report} />
        return (
          <Section title="Working out what would change">
            <RunSteps run={run} />
          </Section>
        )
      }}
    </Loaded>
  )
}

export default function Rewind() {
  const [params] = useSearchParams()
  const [before, run] = [params.get("before"), params.get("undo")]
  const { values, text } = useValues({
    to: toLocalInput(Date.now() - hourMs),
    collection: "",
    author: params.get("author") ?? "",
  })
  const [{ to, collection, author }] = useDebouncedValue(values, 400)
  const collections = (useCollections().data ?? []).map(({ id, label }) => ({ value: id, label }))
  const time = fromLocalInput(to)
  const reach = run ? { run } : before ? { toCommit: Number(before) - 1 } : !Number.isNaN(time) && { to: time }
  const request = reach && { ...reach, ...(collection && { collection }), ...authorOf(author) }
  const isTyping = values.to !== to || values.collection !== collection || values.author !== author
  return (
    <Page
      title={run ? "Undo" : "Rewind"}
      back={{ to: "/time-travel", label: "Time travel" }}
      description={
        run
          ? "Takes back what one run did, and leaves later edits alone."
          : "Takes the site, or a part of it, back to a moment."
      }
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        {!run && !before && (
          <TextInput
            type="datetime-local"
            max="9999-12-31T23:59"
            label="Back to"
            description={`In ${localZone}`}
            {...text("to")}
          />
        )}
        <NativeSelect
          label="Collection"
          data={[{ value: "", label: "The whole site" }, ...collections]}
          {...text("collection")}
        />
        {!run && <AuthorSelect label="Changes by" {...text("author")} />}
      </SimpleGrid>
      {request && !isTyping && <Preview request={request} />}
    </Page>
  )
}

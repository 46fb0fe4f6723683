import { Avatar, Box, Button, Group, Stack, Text, Timeline, Title } from "@mantine/core"
import { History, Undo2 } from "lucide-react"
import { Link } from "react-router"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import type { Run } from "../../../../../src/services/platform/Runs.ts"
import { RewindReport } from "../../../../../src/services/site/rewind/RestoreVersion.ts"
import type { Activity } from "../../../../../src/services/site/rewind/Timeline.ts"
import { Notice } from "../../../shell/Figures.tsx"
import { useValues } from "../../../shell/Form.tsx"
import { Page } from "../../../shell/Page.tsx"
import { usePages } from "../../../shell/requests.ts"
import { Empty, Loaded, More } from "../../../shell/States.tsx"
import { formatDay } from "../../../shell/Time.tsx"
import { inWords } from "../../../shell/words.ts"
import { site } from "../../api.ts"
import { FollowedRun, resultOf } from "../FollowedRun.tsx"
import { authorOf, AuthorSelect } from "./AuthorSelect.tsx"
import { Summary } from "./Report.tsx"

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" })
const list = new Intl.ListFormat("en-GB")

export const UndoButton = ({ runId, label }: { runId: string; label: string }) => (
  <Button component={Link} to={`/time-travel/rewind?undo=${runId}`} variant="default" size="xs" leftSection={<Undo2 />}>
    {label}
  </Button>
)

const outcomeOf = (run: Run) => {
  const report = resultOf(RewindReport, run)
  return (
    report && (
      <>
        <Notice
          tone="good"
          title={`Took back ${counted(report.changes.count, "change")}`}
          actions={report.changes.count > 0 && <UndoButton runId={run.id} label="Undo this rewind" />}
        />
        <Summary {...report} />
      </>
    )
  )
}

const Entry = ({ activity, author }: { activity: Activity; author: string }) => {
  const { actorName, actions, startedAt, endedAt, items, count, runId, release, firstCommit } = activity
  const names = items.map(({ type, id, label, was }) => {
    if (type === "note") return "a review note"
    if (type === "document" && label === id) return "an untitled document"
    return was ? `“${was}” (renamed “${label}”)` : `“${label}”`
  })
  const more = count > items.length ? [`${(count - items.length).toLocaleString()} more`] : []
  const before = new URLSearchParams({ before: String(firstCommit), ...(author && { author }) })
  return (
    <Group gap="xs" align="flex-start">
      <Box flex="1 1 18rem" miw={0}>
        <Text size="sm">
          <strong style={{ fontWeight: 600 }}>
            {release ? `Release “${release.name}”` : inWords(list.format(actions))}
          </strong>{" "}
          by {actorName}{" "}
          <Text span size="xs" c="dimmed" ml={4}>
            {[...new Set([clock.format(startedAt), clock.format(endedAt)])].join(" to ")}
          </Text>
        </Text>
        <Text size="sm" c="dimmed" lineClamp={2} style={{ overflowWrap: "anywhere" }}>
          {list.format([...names, ...more])}
        </Text>
      </Box>
      {release ? (
        <Button component={Link} to={`/releases/${release.id}`} variant="default" size="xs" leftSection={<Undo2 />}>
          Undo the release
        </Button>
      ) : (
        runId !== null && <UndoButton runId={runId} label="Undo only this" />
      )}
      <Button component={Link} to={`/time-travel/rewind?${before}`} variant="default" size="xs">
        Rewind to before
      </Button>
    </Group>
  )
}

const Days = ({ activity, author }: { activity: ReadonlyArray<Activity>; author: string }) =>
  Array.from(
    Map.groupBy(activity, ({ endedAt }) => formatDay(endedAt)),
    ([day, entries]) => (
      <Stack key={day} component="section" gap="md">
        <Title order={2}>{day}</Title>
        <Timeline bulletSize={28} lineWidth={1}>
          {entries.map((entry) => (
            <Timeline.Item
              key={entry.lastCommit}
              bullet={<Avatar name={entry.actorName} color="pine" size={26} aria-hidden />}
            >
              <Entry activity={entry} author={author} />
            </Timeline.Item>
          ))}
        </Timeline>
      </Stack>
    ),
  )

export default function TimeTravel() {
  const { values, text } = useValues({ author: "" })
  const { author } = values
  const query = usePages(
    ["timeline", author],
    ({ after }) => site.timeTravel.timeline({ query: { ...authorOf(author), ...(after && { after: Number(after) }) } }),
    ({ activity }) => activity,
  )
  const actions = (
    <>
      <AuthorSelect aria-label="Only the work of" {...text("author")} />
      <Button component={Link} to="/time-travel/rewind" leftSection={<History />}>
        Rewind to a time
      </Button>
    </>
  )
  return (
    <Page
      title="Time travel"
      description="Who changed what, and the way back. You see a preview first, and every rewind can be undone."
      actions={actions}
    >
      <FollowedRun title={() => "Rewind"}>{outcomeOf}</FollowedRun>
      <Loaded query={query}>
        {(activity) =>
          activity.length === 0 ? (
            <Empty
              icon={History}
              title="Nothing has changed yet"
              description="Every save, publish and import will show here."
            />
          ) : (
            <Days activity={activity} author={author} />
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  )
}

import { ReleaseLinks } from "./PreviewLinks.tsx"
import { discardWhole, keptInWords } from "../../../../src/lib/site/Discarding.ts"
import { useValues } from "../../shell/Form.tsx"
import { useRun } from "../LiveRun.tsx"
import { useNavigate, useParams } from "react-router"
import { site, useCan, useMayChange } from "../api.ts"
import { notify, useAction, useRead } from "../../shell/requests.ts"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { problemLine, UndoReport } from "../../../../src/services/site/releases/Problems.ts"
import { TimeForm } from "./TimeForm.tsx"
import * as Schema from "effect/Schema"
import { ReleaseDetail } from "../../../../src/services/site/api/ReleasesApi.ts"
import { ReleaseBadge, ReleaseFacts } from "./ReleaseBadge.tsx"
import { Page } from "../../shell/Page.tsx"
import { Loaded } from "../../shell/States.tsx"
import { DialogForm, inDialog, openDialog } from "../../shell/Dialog.tsx"
import { Alert, Button, Group, List, Menu, TextInput } from "@mantine/core"
import { CalendarClock, CalendarX, CheckCheck, ChevronDown, Eraser, Pencil, Trash2, Undo2 } from "lucide-react"
import { Contents } from "./Contents.tsx"
import { confirm } from "../../shell/confirm.tsx"

interface Props {
  readonly release: ReleaseDetail
}

const Rename = ({ release: { id, name } }: Props) => {
  const { values, text } = useValues({ name })
  const rename = useAction(() => site.releases.rename({ params: { id }, payload: values }), inDialog)
  return (
    <DialogForm label="Rename" action={rename}>
      <TextInput label="Name" required data-autofocus {...text("name", rename.error)} />
    </DialogForm>
  )
}

const MoreMenu = ({ release }: Props) => {
  const { id, name, version, published, scheduledAt, documents, problems } = release
  const [can, navigate, params] = [useCan(), useNavigate(), { id }]
  const isOwn = useMayChange()(release)
  const cancel = useAction(() => site.releases.cancelSchedule({ params }), { done: "The schedule is cancelled." })
  const approve = () =>
    confirm({
      title: "Approve all of its drafts?",
      consequence:
        "Each is approved as the release holds it. Where a second person is required, those that you wrote are left for someone else.",
      label: "Approve",
      harmless: true,
      action: site.review.approveRelease({ params, payload: { version } }),
      onSuccess: ({ approved, own }) =>
        notify(`${counted(approved, "draft")} approved${own > 0 ? `, and ${own} left for someone else` : ""}.`),
    })
  const remove = () =>
    confirm({
      title: `Delete “${name}”?`,
      consequence: published
        ? "All that it published stays live, and it can no longer be undone."
        : "Its documents keep their drafts. Its changes to menus, redirects, tags and settings are lost.",
      label: "Delete",
      action: site.releases.delete({ params }),
      onSuccess: () => navigate("/releases"),
    })
  const discard = () =>
    confirm({
      title: `Discard “${name}” and its drafts?`,
      consequence:
        "Documents that were made for it go to the trash, and the others go back to what they were. A draft that someone else has edited since is kept.",
      label: "Discard",
      action: discardWhole(site.releases.discard({ params })),
      onSuccess: (kept) => {
        notify(keptInWords(kept))
        return navigate("/releases")
      },
    })
  const mayApprove =
    can("review") &&
    !published &&
    (problems.some(({ kind }) => kind === "not-approved") ||
      documents.some(({ action, approvedBy }) => action === "publish" && !approvedBy))
  if (!isOwn && !mayApprove) return null
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" rightSection={<ChevronDown />}>
          More
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {mayApprove && (
          <Menu.Item leftSection={<CheckCheck />} onClick={approve}>
            Approve all…
          </Menu.Item>
        )}
        {scheduledAt !== null && can("publish") && (
          <Menu.Item leftSection={<CalendarX />} onClick={() => cancel.mutate()}>
            Cancel the schedule
          </Menu.Item>
        )}
        <Menu.Item leftSection={<Pencil />} onClick={() => openDialog("Rename", <Rename release={release} />)}>
          Rename…
        </Menu.Item>
        {release.token !== null && release.status === "open" && (
          <Menu.Item color="red" leftSection={<Eraser />} onClick={discard}>
            Discard with its drafts…
          </Menu.Item>
        )}
        <Menu.Item color="red" leftSection={<Trash2 />} onClick={remove}>
          Delete…
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}

/** Each sends the version on screen, so nothing that was added unseen goes live. */
const GoLive = ({ release: { id, name, version, size, scheduledAt, problems } }: Props) => {
  const params = { id }
  const disabled = size === 0 || problems.some(({ blocks }) => blocks)
  const publish = () =>
    confirm({
      title: `Publish “${name}”?`,
      consequence: `Its ${counted(size, "change")} will go live now, together. You can undo that.`,
      label: "Publish",
      harmless: true,
      action: site.releases.publish({ params, payload: { version } }),
      done: "The release is live.",
    })
  const schedule = () =>
    openDialog(
      "Schedule the release",
      <TimeForm
        label="Publish at"
        initial={scheduledAt}
        consequence="All of it goes live then. If one part cannot, none does, and it waits for a person."
        done="The release is scheduled."
        schedule={(at) => site.releases.schedule({ params, payload: { at, version } })}
      />,
    )
  return (
    <>
      <Button variant="default" leftSection={<CalendarClock />} disabled={disabled} onClick={schedule}>
        {scheduledAt === null ? "Schedule…" : "Change the time…"}
      </Button>
      <Button disabled={disabled} onClick={publish}>
        Publish…
      </Button>
    </>
  )
}

const Undo = ({ release: { id, name, problems } }: Props) => {
  const undo = () =>
    confirm({
      title: `Undo “${name}”?`,
      consequence: (
        <>
          <span>
            Visitors get what they had before it, at once. Drafts written since stay, and the release is open again.
          </span>
          {problems.length > 0 && (
            <span>It leaves {counted(problems.length, "part")} that someone has changed since.</span>
          )}
        </>
      ),
      label: "Undo",
      action: site.releases.undo({ params: { id } }),
      done: "The release is undone.",
    })
  return (
    <Button variant="default" leftSection={<Undo2 />} onClick={undo}>
      Undo…
    </Button>
  )
}

/** What the last undo left as it was. Runs are kept for 30 days, and shown to whoever started them. */
const LeftByUndo = ({ runId }: { runId: string }) => {
  const result = useRun(runId).data?.result
  if (!Schema.is(UndoReport)(result) || result.kept.count === 0) return null
  return (
    <Alert color="yellow" title={`The undo left ${counted(result.kept.count, "part")} as before`}>
      <List size="sm">
        {result.kept.items.map((problem) => (
          <List.Item key={problemLine(problem)}>{problemLine(problem)}</List.Item>
        ))}
      </List>
    </Alert>
  )
}

const Notices = ({ release: { holdReason, problems, undone } }: Props) => {
  const blocking = problems.filter(({ blocks }) => blocks).length
  return (
    <>
      {holdReason !== null && (
        <Alert
          color="yellow"
          title="Its schedule is held, and none of it went live"
          style={{ overflowWrap: "anywhere" }}
        >
          {holdReason} Publish it, or change or cancel the schedule.
        </Alert>
      )}
      {blocking > 0 && <Alert color="red">It cannot go live as it is: see {counted(blocking, "problem")} below.</Alert>}
      {undone && <LeftByUndo runId={undone.runId} />}
    </>
  )
}

const back = { to: "/releases", label: "Releases" }

export default function Release() {
  const { id = "" } = useParams()
  const query = useRead(["release", id], site.releases.get({ params: { id } }))
  const mayPublish = useCan()("publish")
  const mayChange = useMayChange()
  const release = query.data
  if (release === undefined) {
    return (
      <Page title="Release" back={back}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    )
  }
  return (
    <Page
      title={release.name}
      back={back}
      description={
        <Group gap="xs">
          <ReleaseBadge release={release} />
          <span>
            <ReleaseFacts release={release} />
          </span>
        </Group>
      }
      actions={
        <>
          <MoreMenu release={release} />
          {mayPublish && (release.published ? <Undo release={release} /> : <GoLive release={release} />)}
        </>
      }
    >
      <Notices release={release} />
      <Contents release={release} />
      {release.published === null && mayChange(release) && <ReleaseLinks id={id} />}
    </Page>
  )
}

import { TimeForm } from "../releases/TimeForm.tsx"
import { Button, Group, Loader, Menu, Modal, Popover } from "@mantine/core"
import { useDisclosure } from "@mantine/hooks"
import * as Effect from "effect/Effect"
import { CalendarClock, CalendarX, ChevronDown, CircleCheck, CircleX, EyeOff, Send, Trash2 } from "lucide-react"
import { useState } from "react"
import { useNavigate } from "react-router"
import { hasEnded, type Run } from "../../../../src/services/platform/Runs.ts"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { isUnanswered } from "../../shell/failures.ts"
import { notifyFailure, refresh, useAction, useRead } from "../../shell/requests.ts"
import { RunSteps } from "../../shell/RunSteps.tsx"
import { formatTime, useNow } from "../../shell/Time.tsx"
import { inWords } from "../../shell/words.ts"
import { site, useCan } from "../api.ts"
import { useRun } from "../LiveRun.tsx"
import { Overtaken } from "./arrivals.ts"
import type { Editing } from "./Draft.ts"
import { valueAt } from "./edits.ts"

const runInWords = ({ status, steps, workflow }: Run): string => {
  if (status === "failed") return "A step failed"
  if (status === "complete") return workflow === "UnpublishDocument" ? "Taken down" : "Live"
  return `${inWords(steps.at(-1)?.name ?? "starting")}…`
}

/** The document's latest run, if it failed or was seen under way: which step it is at, and on a click all of them. */
const RunIndicator = ({ id, started }: { id: string | undefined; started: string | undefined }) => {
  const runs = useRead(["runs", id], site.runs.list({ query: { subject: id ?? "", limit: 1 } }), { enabled: !!id })
  const latest = runs.data?.runs[0]
  const [seen, setSeen] = useState<string>()
  if (latest && latest.status !== "complete" && seen !== latest.id) setSeen(latest.id)
  const { data: run } = useRun(latest && [seen, started].includes(latest.id) ? latest.id : undefined)
  if (run === undefined || run.status === "waiting" || run.skipped !== null) return null
  const icon = run.status === "failed" ? <CircleX /> : hasEnded(run.status) ? <CircleCheck /> : <Loader size={14} />
  return (
    <Popover width={300} shadow="md" position="bottom-end">
      <Popover.Target>
        <Button size="xs" variant="light" color={run.status === "failed" ? "red" : "pine"} leftSection={icon}>
          <span aria-live="polite">{runInWords(run)}</span>
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <RunSteps run={run} />
      </Popover.Dropdown>
    </Popover>
  )
}

interface ItemsProps extends Editing {
  readonly document: DocumentDetail
  readonly onRun: (accepted: { runId: string }) => void
}

const WithdrawItems = ({ draft, document, onRun }: ItemsProps) => {
  const navigate = useNavigate()
  const params = { id: document.id }
  const cancel = useAction(() => site.publishing.cancelSchedule({ params }), { done: "The schedule is cancelled." })
  const unpublish = () =>
    confirm({
      title: "Unpublish this?",
      consequence: `Visitors will no longer find ${document.liveUrl}. It stays here as a draft.`,
      label: "Unpublish",
      action: site.publishing.unpublish({ params, payload: {} }),
      onSuccess: onRun,
    })
  const trash = () =>
    confirm({
      title: "Move this to the trash?",
      consequence: `${document.liveUrl ? "It leaves the site at once. " : ""}You can recover it from the trash.`,
      label: "Move to trash",
      action: Effect.andThen(
        Effect.promise(() => draft.save()),
        site.documents.trash({ params }),
      ),
      onSuccess: () => navigate(`/content/${document.collection}`),
    })
  return (
    <>
      {document.scheduledAt !== null && (
        <Menu.Item leftSection={<CalendarX />} onClick={() => cancel.mutate()}>
          Cancel the schedule for {formatTime(document.scheduledAt)}
        </Menu.Item>
      )}
      {document.liveUrl !== null && (
        <Menu.Item leftSection={<EyeOff />} onClick={unpublish}>
          Unpublish…
        </Menu.Item>
      )}
      <Menu.Divider />
      <Menu.Item color="red" leftSection={<Trash2 />} onClick={trash}>
        Move to trash…
      </Menu.Item>
    </>
  )
}

const mayBeLive = "No answer came, so this may be live all the same. Check its status once you are connected."

/** Only the reply may have been lost, so the screen is read again to show what happened. */
const publishVersion = ({ id, version }: DocumentDetail) =>
  site.publishing.publish({ params: { id }, query: {}, payload: { version } }).pipe(
    Effect.tapError((error) => Effect.sync(() => isUnanswered(error) && void refresh())),
    Effect.mapError((error) => (isUnanswered(error) ? new Error(mayBeLive, { cause: error }) : error)),
  )

export const Publishing = (editing: Editing) => {
  const { draft, state } = editing
  const { document } = state
  const [scheduling, { open, close }] = useDisclosure()
  const [started, setStarted] = useState<string>()
  const onRun = ({ runId }: { runId: string }) => setStarted(runId)
  const publish = useAction(() => draft.asShown(publishVersion), { inline: true, onSuccess: onRun })
  // The editor shows by itself what has overtaken a publish.
  const publishNow = () =>
    publish.mutate(undefined, { onError: (error) => error instanceof Overtaken || notifyFailure(error) })
  const date = valueAt(state, "date") as number | null
  const futureDate = Math.max(useNow(), Date.now()) < (date ?? 0) ? date! : undefined
  if (!useCan()("publish")) return null
  const isLive = document?.status === "published"
  const isCurrent =
    state.edits.length + state.uploads.length === 0 && (document === undefined || (isLive && !document.changed))
  // A button that is really disabled drops the keyboard's focus, and this one would at each press.
  const isIdle = isCurrent || publish.isPending
  const waitsForDate = futureDate !== undefined && !isCurrent
  return (
    <>
      <RunIndicator id={document?.id} started={started} />
      <Group gap={1} wrap="nowrap" className="editor-publish">
        <Button
          size="xs"
          aria-disabled={isIdle}
          data-disabled={isIdle || undefined}
          leftSection={publish.isPending && <Loader size={12} color="gray" />}
          onClick={() => isIdle || (waitsForDate ? open() : publishNow())}
        >
          {waitsForDate ? "Schedule…" : isLive ? "Publish changes" : "Publish"}
        </Button>
        <Menu>
          <Menu.Target>
            <Button size="xs" px={6} variant={isCurrent ? "default" : "filled"} aria-label="More ways to publish">
              <ChevronDown />
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {waitsForDate && (
              <Menu.Item leftSection={<Send />} onClick={publishNow}>
                Publish now, ahead of its date
              </Menu.Item>
            )}
            <Menu.Item leftSection={<CalendarClock />} onClick={open}>
              {document?.scheduledAt ? "Change the schedule…" : "Schedule…"}
            </Menu.Item>
            {document && <WithdrawItems {...editing} document={document} onRun={onRun} />}
          </Menu.Dropdown>
        </Menu>
      </Group>
      <Modal opened={scheduling} onClose={close} title="Schedule">
        <TimeForm
          label="Publish at"
          initial={futureDate ?? document?.scheduledAt ?? null}
          consequence="The draft goes live as it is at that time, with any changes made until then."
          done="It is scheduled."
          onDone={close}
          schedule={(at) =>
            draft.asShown(({ id, version }) => site.publishing.schedule({ params: { id }, payload: { at, version } }))
          }
        />
      </Modal>
    </>
  )
}

import { askToAddToRelease } from "../releases/choice.tsx"
import { Button, Group, Menu, Paper, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import { ChevronDown } from "lucide-react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { Conflict } from "../../../../src/services/platform/Refusals.ts"
import { Permission } from "../../../../src/services/site/Access.ts"
import type { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { messageOf } from "../../shell/failures.ts"
import { notify } from "../../shell/requests.ts"
import { site, useActors, useCan } from "../api.ts"
import { requirePublishable } from "../editor/publishable.ts"

export interface Refused {
  readonly document: DocumentSummary
  readonly cause: string
  /** Since it was selected. It must be selected again. */
  readonly isChanged: boolean
}

interface BulkAction {
  readonly label: string
  readonly done: string
  readonly consequence: string
  readonly harmless?: boolean
  readonly needs?: Permission
  readonly fits: (document: DocumentSummary) => boolean
  readonly call: (document: DocumentSummary) => Effect.Effect<unknown, unknown>
}

const isTrashed = ({ status }: DocumentSummary) => status === "trashed"

const actions: ReadonlyArray<BulkAction> = [
  {
    label: "Publish",
    done: "published",
    consequence: "Each goes live now, as its draft stands, even if it is scheduled for later.",
    harmless: true,
    needs: "publish",
    fits: ({ status, changed }) => changed || status === "draft" || status === "scheduled",
    call: ({ id, version, date }) =>
      Effect.andThen(
        requirePublishable({ id, date }),
        site.publishing.publish({ params: { id }, query: {}, payload: { version } }),
      ),
  },
  {
    label: "Unpublish",
    done: "unpublished",
    consequence: "Each leaves the site at once, and stays here as a draft.",
    needs: "publish",
    fits: ({ status }) => status === "published",
    call: ({ id }) => site.publishing.unpublish({ params: { id }, payload: {} }),
  },
  {
    label: "Trash",
    done: "moved to the trash",
    consequence: "Any that is live leaves the site at once. You can recover each from the trash.",
    fits: (document) => !isTrashed(document),
    call: ({ id }) => site.documents.trash({ params: { id } }),
  },
  {
    label: "Recover",
    done: "recovered",
    consequence: "Each comes back as a draft.",
    harmless: true,
    fits: isTrashed,
    call: ({ id }) => site.documents.recover({ params: { id } }),
  },
  {
    label: "Remove",
    done: "removed from the trash",
    consequence:
      "Each leaves the trash, but its text is not erased: that stays in the site's history and backups, and an admin's rewind can bring it back.",
    fits: isTrashed,
    call: ({ id }) => site.documents.remove({ params: { id } }),
  },
  {
    label: "Erase",
    done: "erased",
    consequence:
      "Each is erased with all of its versions. No rewind can bring it back, and no later backup will hold it. Backups made before now keep their copy until they are deleted.",
    needs: "restore",
    fits: isTrashed,
    call: ({ id }) => site.documents.erase({ params: { id } }),
  },
]

const handingOver = (owner: string, name: string): BulkAction => ({
  label: "Hand over",
  done: `handed over to ${name}`,
  consequence: `${name} becomes the owner of each, and can change it. Bylines stay. If the last owner may no longer publish it, a schedule that they set is held.`,
  harmless: true,
  fits: () => true,
  call: ({ id }) => site.documents.changeOwner({ params: { id }, payload: { owner } }),
})

/** One that is refused stops no other. */
const carryOut = ({ call }: BulkAction, documents: ReadonlyArray<DocumentSummary>, onEach: Effect.Effect<void>) =>
  Effect.forEach(
    documents,
    (document) =>
      Effect.match(call(document), {
        onSuccess: (): Array<Refused> => [],
        onFailure: (error) => [
          {
            document,
            cause: messageOf(error),
            isChanged: error instanceof Conflict && error.reason?._tag === "Changed",
          },
        ],
      }).pipe(Effect.tap(onEach)),
    { concurrency: 4 },
  ).pipe(Effect.map((results) => results.flat()))

const OwnerMenu = ({ onChoose }: { onChoose: (id: string, name: string) => void }) => {
  const { present = [], names = {} } = useActors().data ?? {}
  const people = present.map((id) => ({ id, name: names[id] ?? "" })).toSorted((a, b) => a.name.localeCompare(b.name))
  return (
    <Menu position="top-end">
      <Menu.Target>
        <Button size="xs" variant="default" rightSection={<ChevronDown />}>
          Change the owner
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={320} style={{ overflowY: "auto" }}>
        {people.map(({ id, name }) => (
          <Menu.Item key={id} onClick={() => onChoose(id, name)}>
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  )
}

interface Props {
  readonly selected: ReadonlyArray<DocumentSummary>
  readonly onDone: (refused: ReadonlyArray<Refused>) => void
}

export const BulkActions = ({ selected, onDone }: Props) => {
  const can = useCan()
  const addToRelease = () =>
    askToAddToRelease({
      documents: Effect.succeed(selected),
      anyIsLive: selected.some(({ liveUrl }) => liveUrl !== null),
      onDone: () => onDone([]),
    })
  const ask = (action: BulkAction) => {
    const documents = selected.filter(action.fits)
    confirm({
      title: `${action.label} ${counted(documents.length, "document")}?`,
      consequence: action.consequence,
      label: action.label,
      harmless: action.harmless,
      action: (advance) => carryOut(action, documents, advance(1 / documents.length)),
      onSuccess: (refused) => {
        const count = documents.length - refused.length
        if (count > 0) notify(`${counted(count, "document")} ${action.done}.`)
        onDone(refused)
      },
    })
  }
  return (
    <Paper withBorder shadow="lg" px="md" py="xs" pos="sticky" bottom={20} style={{ alignSelf: "center", zIndex: 10 }}>
      <Group gap="xs" role="group" aria-label="Selected documents">
        <Text size="sm" fw={550} mr="xs">
          {selected.length} selected
        </Text>
        {actions
          .filter(({ fits, needs = "write" }) => can(needs) && selected.some(fits))
          .map((action) => (
            <Button
              key={action.label}
              size="xs"
              variant={action.harmless ? "filled" : "default"}
              onClick={() => ask(action)}
            >
              {action.label}
            </Button>
          ))}
        {!selected.some(isTrashed) && (
          <Button size="xs" variant="default" onClick={addToRelease}>
            Add to a release
          </Button>
        )}
        {can("others") && <OwnerMenu onChoose={(id, name) => ask(handingOver(id, name))} />}
      </Group>
    </Paper>
  )
}

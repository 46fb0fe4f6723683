/** Choosing a release: to add documents to, or to make a screen's changes wait in. */
import { useValues } from "../../shell/Form.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { limits } from "../../../../src/services/site/model/Limits.ts"
import { formatTime } from "../../shell/Time.tsx"
import { ReleaseDocument, ReleaseSummary } from "../../../../src/services/site/api/ReleasesApi.ts"
import { Loaded } from "../../shell/States.tsx"
import * as Effect from "effect/Effect"
import { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import * as Arr from "effect/Array"
import { NativeSelect, Radio, Stack, TextInput } from "@mantine/core"
import { useSearchParams } from "react-router"

/** Those that are not live yet, newest first. */
export const useWaitingReleases = () =>
  useRead(
    ["waiting releases"],
    Effect.map(site.releases.list({ query: { published: false, limit: limits.pageSize } }), ({ releases }) => releases),
  )

export type ReleaseQuery = { readonly release?: string }

/** The release that the screen's address names, as the query of a request. */
export const useReleaseQuery = (): ReleaseQuery => {
  const release = useSearchParams()[0].get("release")
  return release === null ? {} : { release }
}

/** Shown once there is a release. The choice is in the address, so a release can link to the screen. */
export const ReleaseSelect = () => {
  const setAddress = useSearchParams()[1]
  const { release = "" } = useReleaseQuery()
  const releases = useWaitingReleases().data ?? []
  if (releases.length === 0 && release === "") return null
  const isGone = release !== "" && !releases.some(({ id }) => id === release)
  return (
    <NativeSelect
      label="Changes go live"
      maw={320}
      value={release}
      data={[
        { value: "", label: "As soon as they are saved" },
        ...releases.map(({ id, name }) => ({ value: id, label: `With “${name}”` })),
        ...(isGone ? [{ value: release, label: "With a release that is no longer open" }] : []),
      ]}
      onChange={({ target }) => setAddress(target.value ? { release: target.value } : {})}
    />
  )
}

type Seen = Pick<DocumentSummary, "id" | "version">

interface AddProps {
  /** Run once the person has agreed, so that an editor can save first. */
  readonly documents: Effect.Effect<ReadonlyArray<Seen>, Error>
  readonly anyIsLive: boolean
  readonly onDone?: () => void
}

const AddForm = ({
  documents,
  anyIsLive,
  onDone,
  releases,
}: AddProps & { releases: ReadonlyArray<ReleaseSummary> }) => {
  const first = releases.find(({ status }) => status === "open")?.id ?? ""
  const { values, text, set } = useValues({ release: first, name: "", action: "publish" as ReleaseDocument["action"] })
  const add = useAction(
    Effect.fnUntraced(function* () {
      const wanted = (yield* documents).map(({ id, version }) => ({ id, version, action: values.action }))
      const id = values.release || (yield* site.releases.create({ payload: { name: values.name } })).id
      // A second try must not make a second release.
      set({ release: id })
      for (const some of Arr.chunksOf(wanted, limits.pageSize)) {
        yield* site.releases.addDocuments({ params: { id }, payload: { documents: some } })
      }
    }),
    { inline: true, done: "Added to the release.", onSuccess: () => (closeDialog(), onDone?.()) },
  )
  return (
    <DialogForm label="Add" action={add}>
      <NativeSelect
        label="Release"
        data={[
          ...releases.map(({ id, name, scheduledAt }) => ({
            value: id,
            label: scheduledAt === null ? name : `${name}, due ${formatTime(scheduledAt)}`,
          })),
          { value: "", label: "A new release" },
        ]}
        {...text("release")}
      />
      {values.release === "" && <TextInput label="Name" required data-autofocus {...text("name", add.error)} />}
      {anyIsLive && (
        <Radio.Group
          label="When it goes live"
          value={values.action}
          onChange={(action) => set({ action: action as typeof values.action })}
        >
          <Stack gap="xs" mt={4}>
            <Radio value="publish" label="Publish the draft as it is now" />
            <Radio value="unpublish" label="Unpublish" />
          </Stack>
        </Radio.Group>
      )}
    </DialogForm>
  )
}

const AddDialog = (props: AddProps) => (
  <Loaded query={useWaitingReleases()}>{(releases) => <AddForm {...props} releases={releases} />}</Loaded>
)

export const askToAddToRelease = (props: AddProps): void => openDialog("Add to a release", <AddDialog {...props} />)

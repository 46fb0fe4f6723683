import { Button, FileButton, Group, Modal, SegmentedControl, Stack, Text, UnstyledButton } from "@mantine/core"
import { Images, Upload } from "lucide-react"
import { useLayoutEffect, useRef, useState } from "react"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"
import { notifyFailure, usePages } from "../../shell/requests.ts"
import { Empty, Loaded, More } from "../../shell/States.tsx"
import { formatBytes } from "../../shell/words.ts"
import { site } from "../api.ts"
import { SearchBox } from "../SearchBox.tsx"
import { isPicture, Thumbnail } from "./Thumbnail.tsx"
import { useUpload } from "./upload.ts"

const views = {
  All: {},
  Pictures: { type: "image/" },
  Video: { type: "video/" },
  Audio: { type: "audio/" },
  Trash: { trashed: true },
}

interface Props {
  readonly onPick: (media: MediaDetail) => void
  /** Something is being chosen: there is no trash, and a single upload counts as the choice. */
  readonly choosing?: boolean
  readonly onlyPictures?: boolean
}

const Tile = ({ media, onPick }: Props & { media: MediaDetail }) => (
  <UnstyledButton miw={0} onClick={() => onPick(media)}>
    <Thumbnail media={media} />
    <Text size="sm" truncate>
      {media.name}
    </Text>
    <Text size="xs" c="dimmed">
      {formatBytes(media.size)}
      {isPicture(media) && media.alt === "" && " · no alt text"}
    </Text>
  </UnstyledButton>
)

export const MediaGrid = ({ onPick, choosing, onlyPictures }: Props) => {
  const [view, setView] = useState<keyof typeof views>(onlyPictures ? "Pictures" : "All")
  const [search, setSearch] = useState("")
  const [over, setOver] = useState(false)
  const { upload, progress } = useUpload()
  const query = usePages(
    ["media", view, search],
    (page) => site.media.list({ query: { ...views[view], search, ...page } }),
    ({ media }) => media,
  )
  const pickUploaded = (media: MediaDetail) =>
    onlyPictures && !isPicture(media)
      ? notifyFailure(`${media.name} is in the library now, but it is not a picture. Choose a picture.`)
      : onPick(media)
  const take = (files: ReadonlyArray<File>) =>
    void upload(files, ([first]) => choosing && files.length === 1 && first && pickUploaded(first))
  const names = (Object.keys(views) as Array<keyof typeof views>).filter((name) => !choosing || name !== "Trash")
  return (
    <Stack
      className="media-drop"
      gap="lg"
      data-over={over || undefined}
      onDragOver={(event) => (event.preventDefault(), setOver(true))}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => (event.preventDefault(), setOver(false), take([...event.dataTransfer.files]))}
    >
      <Group gap="sm">
        {!onlyPictures && <SegmentedControl aria-label="Show" data={names} value={view} onChange={setView} />}
        <SearchBox label="Search names and alt text" onSearch={setSearch} />
        <FileButton
          multiple
          accept={onlyPictures ? "image/*" : undefined}
          onChange={take}
          inputProps={{ onClick: ({ currentTarget }) => (currentTarget.value = "") }}
        >
          {(props) => (
            <Button {...props} ml="auto" leftSection={<Upload />}>
              {progress ?? "Upload"}
            </Button>
          )}
        </FileButton>
      </Group>
      <Loaded query={query}>
        {(files) =>
          files.length > 0 ? (
            <div className="media-grid">
              {files.map((media) => (
                <Tile key={media.id} {...{ media, onPick }} />
              ))}
            </div>
          ) : view === "All" && search === "" ? (
            <Empty icon={Images} title="No files yet" description="Drop pictures, video or documents here." />
          ) : (
            <Empty icon={Images} title="No files match" />
          )
        }
      </Loaded>
      <More query={query} />
    </Stack>
  )
}

export const MediaPicker = ({
  opened,
  onClose,
  onlyPictures,
  onPick,
}: Props & { opened: boolean; onClose: () => void }) => {
  // An upload ends long after it began. The callback of that time would put back the values of that time.
  const latest = useRef(onPick)
  useLayoutEffect(() => void (latest.current = onPick))
  return (
    <Modal {...{ opened, onClose }} title={onlyPictures ? "Choose a picture" : "Choose a file"} size={960}>
      <MediaGrid choosing onlyPictures={onlyPictures} onPick={(media) => (onClose(), latest.current(media))} />
    </Modal>
  )
}

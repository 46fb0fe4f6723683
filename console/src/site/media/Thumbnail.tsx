import "./media.css"
import { File, FileAudio, FileVideo } from "lucide-react"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"

export const isPicture = ({ contentType }: MediaDetail): boolean => contentType.startsWith("image/")

/** `whole` shows all of a picture, larger. */
export const Thumbnail = ({ media, whole }: { media: MediaDetail; whole?: boolean }) => {
  const width = media.widths.find((offered) => offered >= (whole ? 960 : 320))
  // The public address of a file in the trash answers 404.
  const source =
    media.deletedAt === null ? media.url + (width ? `?w=${width}` : "") : `/api/admin/media/${media.id}/file`
  const Icon = { audio: FileAudio, video: FileVideo }[media.contentType.slice(0, 5)] ?? File
  return (
    <span className="thumbnail" data-whole={whole || undefined}>
      {isPicture(media) ? <img src={source} alt="" loading="lazy" draggable={false} /> : <Icon />}
    </span>
  )
}

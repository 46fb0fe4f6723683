import { useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { MediaDetail } from "../../../../src/services/site/api/MediaApi.ts"
import { limits } from "../../../../src/services/site/model/Limits.ts"
import { messageOf } from "../../shell/failures.ts"
import { notifyFailure, refresh, send } from "../../shell/requests.ts"
import { formatBytes } from "../../shell/words.ts"
import { site } from "../api.ts"

const uploadOne = async (file: File): Promise<MediaDetail> => {
  if (file.size > limits.mediaBytes) throw new Error(`It is over the limit of ${formatBytes(limits.mediaBytes)}.`)
  return send(site.media.upload({ query: { name: file.name }, payload: new Uint8Array(await file.arrayBuffer()) }))
}

/** `upload` gives the files that arrived. One that is refused is reported, and stops no other. */
export const useUpload = () => {
  const [left, setLeft] = useState(0)
  const upload = async (files: ReadonlyArray<File>): Promise<ReadonlyArray<MediaDetail>> => {
    setLeft((count) => count + files.length)
    const arrived: Array<MediaDetail> = []
    for (const file of files) {
      await uploadOne(file).then(
        (media) => arrived.push(media),
        (error) => notifyFailure(`${file.name} was not uploaded. ${messageOf(error)}`),
      )
      setLeft((count) => count - 1)
    }
    void refresh()
    return arrived
  }
  return { upload, progress: left === 0 ? undefined : `Uploading ${counted(left, "file")}…` }
}

import type { ReactNode, RefObject } from "react"
import type { Upload } from "../media/upload.ts"

/** What each way of editing Markdown is given: rich text, and the source. */
export interface Mode<Kept> {
  readonly label: string
  /** When it changes from outside, only the difference is applied, and that is not the writer's to undo. */
  readonly text: string
  readonly readOnly: boolean
  /** Called in the same tick as each edit. */
  readonly onChange: (text: string) => void
  readonly upload: Upload
  /** The offset in the text at which one mode leaves the cursor, and the other takes it up. */
  readonly place: RefObject<number | undefined>
  /** What this mode keeps while the other is shown, so that its edits can still be undone. */
  readonly earlier: RefObject<Kept | undefined>
  /** The button that changes mode, for the end of the toolbar. */
  readonly switcher: ReactNode
}

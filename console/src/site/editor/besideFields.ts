import { type ComponentType, memo } from "react"
import type { DraftState, Editing } from "./Draft.ts"
import { isProperty } from "./edits.ts"

const withoutFields = ({ edits, ...rest }: DraftState): ReadonlyArray<unknown> => [
  ...Object.values(rest),
  ...edits.filter(({ key }) => isProperty(key)),
]

/** For a part of the editor that reads no edit of a field, and so need not be rendered again for each key. */
export const besideFields = (Part: ComponentType<Editing>): ComponentType<Editing> =>
  memo(Part, (before, after) => {
    const [was, is] = [withoutFields(before.state), withoutFields(after.state)]
    return before.readOnly === after.readOnly && was.length === is.length && was.every((part, at) => part === is[at])
  })

import { TextInput } from "@mantine/core"
import { type Command, type EditorState, NodeSelection } from "prosemirror-state"
import type { EditorView } from "prosemirror-view"
import { openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { around, type Found } from "./commands.ts"
import { EditorForm, finish } from "./EditorForm.tsx"
import { nodes } from "./markdown/schema.ts"

/** The picture that is selected, or whose caption the cursor is in. */
export const pictureAt = ({ selection }: EditorState): Found | undefined =>
  selection instanceof NodeSelection && "alt" in selection.node.attrs
    ? { node: selection.node, pos: selection.from }
    : around(selection.$from, nodes.figure)

const describe =
  (alt: string): Command =>
  (state, dispatch) => {
    const picture = pictureAt(state)
    if (picture) dispatch?.(state.tr.setNodeAttribute(picture.pos, "alt", alt))
    return picture !== undefined
  }

const PictureForm = ({ view, alt }: { view: EditorView; alt: string }) => {
  const { values, text } = useValues({ alt })
  return (
    <EditorForm label="Set alt text" onSubmit={() => finish(view, describe(values.alt.trim()))}>
      <TextInput
        data-autofocus
        label="Alt text"
        description="What the picture shows, for readers who cannot see it."
        {...text("alt")}
      />
    </EditorForm>
  )
}

export const askForAltText = (view: EditorView): void =>
  openDialog("Describe the picture", <PictureForm view={view} alt={pictureAt(view.state)!.node.attrs.alt} />)

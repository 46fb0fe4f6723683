import { TextInput } from "@mantine/core"
import { type Command, NodeSelection } from "prosemirror-state"
import type { EditorView } from "prosemirror-view"
import { useState } from "react"
import { openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { insertBlock } from "./commands.ts"
import { EditorForm, finish } from "./EditorForm.tsx"
import { embedOf, frameOf } from "./embeds.ts"
import { nodes } from "./markdown/schema.ts"

const selectedEmbed = ({ state: { selection } }: EditorView): string | undefined =>
  selection instanceof NodeSelection ? selection.node.attrs.html : undefined

const EmbedForm = ({ view }: { view: EditorView }) => {
  const present = selectedEmbed(view)
  const { values, text } = useValues({ typed: present ?? "", title: frameOf(present ?? "").title })
  const [refused, setRefused] = useState<string>()
  const submit = () => {
    const html = embedOf(values.typed, values.title)
    if (html === undefined) return setRefused(values.typed)
    const change: Command = ({ tr, selection }, dispatch) => (
      dispatch?.(tr.setNodeAttribute(selection.from, "html", html)),
      true
    )
    finish(view, selectedEmbed(view) ? change : insertBlock(nodes.embed.create({ html })))
  }
  return (
    <EditorForm label="Embed" onSubmit={submit}>
      <TextInput
        data-autofocus
        label="Address or embed code"
        description="The address of a film on YouTube or Vimeo, or the embed code of a player such as Spotify or SoundCloud."
        error={refused === values.typed && "Pages show only these players. For anything else, add a link."}
        {...text("typed")}
      />
      <TextInput label="Title" description="What it is, for readers who cannot see it." {...text("title")} />
    </EditorForm>
  )
}

export const askForEmbed = (view: EditorView): void => openDialog("Embed", <EmbedForm view={view} />)

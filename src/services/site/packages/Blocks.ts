import type { BlockDefinition, BlockField } from "./Manifest.ts"

const field = (name: string, label: string, type: BlockField["type"], help = ""): BlockField => ({
  name,
  label,
  type,
  help,
  required: false,
})

/** The default theme has their templates. */
export const ownBlocks: ReadonlyArray<BlockDefinition> = [
  { type: "markdown", label: "Text", description: "Markdown.", fields: [field("text", "Text", "markdown")] },
  {
    type: "image",
    label: "Image",
    description: "A picture with a caption.",
    fields: [
      field("media", "Picture", "media"),
      field("url", "Address", "url", "In place of a picture from the library."),
      field("alt", "Alt text", "text"),
      field("caption", "Caption", "text"),
    ],
  },
  { type: "html", label: "HTML", description: "Markup, without scripts.", fields: [field("html", "HTML", "html")] },
]

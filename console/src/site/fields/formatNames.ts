/** The formats that rich text and the source both offer, under the same names and keys. */
import { Bold, Code, Heading2, Heading3, ImagePlus, Italic, Link, List, ListOrdered, TextQuote } from "lucide-react"

export const formatNames = {
  heading: { label: "Heading", icon: Heading2, key: "Mod-Alt-2" },
  subheading: { label: "Subheading", icon: Heading3, key: "Mod-Alt-3" },
  bold: { label: "Bold", icon: Bold, key: "Mod-b" },
  italic: { label: "Italic", icon: Italic, key: "Mod-i" },
  code: { label: "Code", icon: Code, key: "Mod-e" },
  link: { label: "Link", icon: Link, key: "Mod-k" },
  bullets: { label: "Bulleted list", icon: List, key: "Mod-Shift-8" },
  numbers: { label: "Numbered list", icon: ListOrdered, key: "Mod-Shift-7" },
  quote: { label: "Quotation", icon: TextQuote, key: "Mod-Shift-9" },
  picture: { label: "Picture or file", icon: ImagePlus },
}

const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl"

export const shortcutOf = (key: string): string =>
  key
    .replace("Mod", modifier)
    .replaceAll("-", "+")
    .replace(/.$/, (last) => last.toUpperCase())

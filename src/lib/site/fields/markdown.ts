import { type Definition, same } from "./Definition.ts"
import { longText } from "./longText.ts"

export const markdown: Definition<string> = {
  ...longText,
  label: "Markdown",
  conversions: (fromText) => ({ ...fromText, html: (source, _, markup) => markup.markdownToHtml(source), json: same }),
  words: (source) => ({ format: "markdown", source }),
  toHtml: (source, render) => render.markdown(source),
  sample: "A *sample*.",
}

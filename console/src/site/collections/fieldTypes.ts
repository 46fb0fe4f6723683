import type { FieldType } from "../../../../src/services/site/model/Collection.ts"

export const typeLabels: Record<FieldType, string> = {
  text: "Text",
  longText: "Long text",
  markdown: "Markdown",
  html: "HTML",
  number: "Number",
  boolean: "Yes or no",
  dateTime: "Date and time",
  select: "Select",
  textList: "List of text",
  url: "URL",
  media: "Media",
  reference: "Reference",
  json: "JSON",
  blocks: "Blocks",
}

export const typeChoices = (types: ReadonlyArray<FieldType>) =>
  types.map((value) => ({ value, label: typeLabels[value] }))

/** A name for the API and themes, as far as a label can give one. */
export const nameFrom = (label: string): string =>
  (
    label
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  )
    .join("-")
    .replace(/^[\d-]+/, "")
    .slice(0, 64)

export const nameInput = {
  required: true,
  pattern: "[A-Za-z][\\w\\-]{0,63}",
  title: "A letter, then letters, digits, - or _",
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 13 } },
}

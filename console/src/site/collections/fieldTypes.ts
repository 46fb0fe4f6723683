import { type FieldType, fieldTypes } from "../../../../src/lib/site/fields/FieldTypes.ts"

export const typeChoices = (types: ReadonlyArray<FieldType>) =>
  types.map((value) => ({ value, label: fieldTypes[value].label }))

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

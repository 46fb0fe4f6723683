import { isSafeLink } from "../Paths.ts"
import { type Definition, expect, isShortText, same, spelled, unlessBlank } from "./Definition.ts"

export const url: Definition<string> = {
  label: "URL",
  comparedAs: "text",
  check: (value) =>
    expect(value, isShortText(value) && isSafeLink(value), "an address that starts with /, https://, mailto: or tel:"),
  // A pasted link often brings a space along.
  fromForm: (text) => text.trim() || null,
  fromText: unlessBlank(same),
  conversions: (fromText) => ({ ...spelled(fromText), media: fromText.media }),
  sample: "https://example.org",
}

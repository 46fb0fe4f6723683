import * as Schema from "effect/Schema"
import { blocks } from "./blocks.ts"
import { boolean } from "./boolean.ts"
import { dateTime } from "./dateTime.ts"
import type { Definition } from "./Definition.ts"
import { html } from "./html.ts"
import { json } from "./json.ts"
import { longText } from "./longText.ts"
import { markdown } from "./markdown.ts"
import { media } from "./media.ts"
import { number } from "./number.ts"
import { reference } from "./reference.ts"
import { referenceList } from "./referenceList.ts"
import { select } from "./select.ts"
import { text } from "./text.ts"
import { textList } from "./textList.ts"
import { url } from "./url.ts"

const definitions = {
  text,
  longText,
  markdown,
  html,
  number,
  boolean,
  dateTime,
  select,
  textList,
  url,
  media,
  reference,
  referenceList,
  json,
  blocks,
}

export type FieldType = keyof typeof definitions
export const FieldType: Schema.Literals<ReadonlyArray<FieldType>> = Schema.Literals(
  Object.keys(definitions) as Array<FieldType>,
)

/** A definition is only ever given values that have passed its `check`. */
export const fieldTypes = definitions as Record<FieldType, Definition<Schema.Json>>

/** The ids of the media or documents that a value of this type names. */
export const targetsIn = (type: FieldType, value: Schema.Json | undefined): ReadonlyArray<string> =>
  fieldTypes[type].target === undefined ? [] : [value].flat().filter((id) => typeof id === "string")

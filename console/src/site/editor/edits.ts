/** What a person has typed and the site does not have yet, and how it compares with what is saved. */
import * as Equal from "effect/Equal"
import * as Result from "effect/Result"
import { fieldTypes } from "../../../../src/lib/site/fields/FieldTypes.ts"
import { slugify } from "../../../../src/lib/site/Paths.ts"
import { checkValue } from "../../../../src/lib/site/values/FieldValues.ts"
import type { CollectionDetail } from "../../../../src/services/site/api/CollectionsApi.ts"
import type { DocumentDetail, Edits } from "../../../../src/services/site/api/DocumentsApi.ts"
import { type Field, titleField } from "../../../../src/services/site/model/Collection.ts"
import { inWords } from "../../shell/words.ts"

/** `document` is undefined until the first save. */
export interface Saved {
  readonly collection: CollectionDetail
  readonly document: DocumentDetail | undefined
}

const properties = ["slug", "date", "parent", "tags", "categories", "authors"] as const
export type Property = (typeof properties)[number]

/** A field goes by its id, which a change of type replaces: Markdown is never saved into what has become HTML. */
export type Key = Property | `field:${string}`

export const keyOf = (field: Field): Key => `field:${field.id}`

export interface Edit {
  readonly key: Key
  readonly label: string
  readonly value: unknown
  /** The saved value that it was made to. */
  readonly from: unknown
  /** The value last sent, which the site may have even though no answer came. */
  readonly sent?: unknown
  /** Why the site would not take it. */
  readonly refusal?: string
}

/** Stands for JSON that does not parse yet, so that its text is kept like any other. */
export const unparsedKey = "pawl:unparsed"

export const fieldAt = ({ collection }: Saved, key: Key): Field | undefined =>
  collection.fields.find((field) => keyOf(field) === key)

const isProperty = (key: Key): key is Property => !key.startsWith("field:")

export const savedValue = (saved: Saved, key: Key): unknown => {
  if (isProperty(key)) return saved.document?.[key] ?? null
  const fields = new Map(Object.entries(saved.document?.fields ?? {}))
  return fields.get(fieldAt(saved, key)?.name ?? "") ?? null
}

export const withEdit = (saved: Saved, edits: ReadonlyArray<Edit>, key: Key, value: unknown): ReadonlyArray<Edit> => {
  const { from, sent } = edits.find((edit) => edit.key === key) ?? { from: savedValue(saved, key), sent: undefined }
  const label = fieldAt(saved, key)?.label ?? inWords(key)
  return [...edits.filter((edit) => edit.key !== key), { key, label, value, from, sent }]
}

/** Its field was removed, or given another type. */
export const isOrphan = (saved: Saved, { key }: Edit): boolean => !isProperty(key) && !fieldAt(saved, key)

/** Someone else changed the same value. Changes to different values never conflict. */
export const isInConflict = (saved: Saved, edit: Edit): boolean =>
  isOrphan(saved, edit) || !Equal.equals(edit.from, savedValue(saved, edit.key))

/** Drops the edits that are now saved, and rebases those of which an earlier value was saved. */
export const rebased = (saved: Saved, edits: ReadonlyArray<Edit>): ReadonlyArray<Edit> =>
  edits.flatMap((edit) => {
    if (isOrphan(saved, edit)) return [edit]
    const now = savedValue(saved, edit.key)
    if (Equal.equals(edit.value, now)) return []
    return [Equal.equals(edit.sent, now) ? { ...edit, from: now } : edit]
  })

/** The slug and the empty lists that the site gives a new document are nobody's change, and so no conflict. */
export const ontoCreated = (saved: Saved, edits: ReadonlyArray<Edit>): ReadonlyArray<Edit> =>
  edits.map((edit) => {
    const now = savedValue(saved, edit.key)
    return edit.key === "slug" || Equal.equals(now, []) ? { ...edit, from: now } : edit
  })

export const problemOf = (saved: Saved, { key, value, refusal }: Edit): string | undefined => {
  const field = fieldAt(saved, key)
  if (refusal !== undefined || field === undefined || value === null) return refusal
  if (typeof value === "object" && JSON.stringify(value).includes(`{"${unparsedKey}":`)) return "This is not valid JSON"
  const checked = checkValue(
    field,
    typeof value === "string" ? (fieldTypes[field.type].fromForm?.(value) ?? value) : value,
  )
  return Result.isFailure(checked) ? checked.failure : undefined
}

/** One value that cannot be saved holds back no other. */
export const readyOf = (saved: Saved, edits: ReadonlyArray<Edit>): ReadonlyArray<Edit> =>
  edits.filter((edit) => !isInConflict(saved, edit) && problemOf(saved, edit) === undefined)

/** Until it is first published, which dates it, a slug that nobody chose follows the title. */
const slugFollowsTitle = ({ date, slug, title, scheduledAt }: DocumentDetail): boolean =>
  date === null && scheduledAt === null && [slug, slug.replace(/-\d+$/, "")].includes(slugify(title))

export const payloadOf = (saved: Saved, edits: ReadonlyArray<Edit>): Edits => {
  const fields = edits.flatMap(({ key, value }) => (isProperty(key) ? [] : [[fieldAt(saved, key)?.name, value]]))
  const others = edits.flatMap(({ key, value }) => (isProperty(key) ? [[key, value]] : []))
  const retitled = fields.some(([name]) => name === titleField(saved.collection)?.name)
  return {
    ...(retitled && saved.document && slugFollowsTitle(saved.document) && { slug: null }),
    ...Object.fromEntries(others),
    fields: Object.fromEntries(fields),
  }
}

/** The site's collections as TypeScript. Names are in quotes and labels are left out, so nothing typed becomes code. */
import { type Collection, type Field, publicFields } from "../../services/site/model/Collection.ts"
import { fieldTypes } from "../site/fields/FieldTypes.ts"

const members = (fields: ReadonlyArray<Field>, typeOf: (field: Field) => string): ReadonlyArray<string> =>
  fields.map((field) => `      ${JSON.stringify(field.name)}?: ${typeOf(field)}`)

const declarationOf = (collection: Collection & { readonly id: string }): ReadonlyArray<string> => {
  const fields = publicFields(collection)
  const rendered = fields.filter(({ type }) => fieldTypes[type].toHtml)
  return [
    `  ${JSON.stringify(collection.id)}: {`,
    "    fields: {",
    ...members(fields, (field) => fieldTypes[field.type].typeScript?.(field) ?? "string"),
    "    }",
    "    html: {",
    ...members(rendered, () => "string"),
    "    }",
    "  }",
  ]
}

/** `shapes` declares the types that fields' values have. */
export const typeDeclarations = (
  collections: ReadonlyArray<Collection & { readonly id: string }>,
  shapes: string,
): string =>
  [
    "// Written by `pawl site types`. Run that again when a collection changes.",
    "",
    "/** Even a required field may be missing, from a document that was published before it was required. */",
    "export type Collections = {",
    ...collections.flatMap(declarationOf),
    "}",
    "",
    shapes,
  ].join("\n")

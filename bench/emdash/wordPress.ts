/** The requests that EmDash's admin pages make to import a WordPress export. */
import { openAsBlob } from "node:fs"
import { send } from "../load.ts"

interface PostType {
  readonly name: string
  readonly suggestedCollection: string
  readonly requiredFields: unknown
}

export const importWordPress = async (base: string, headers: Record<string, string>, path: string): Promise<void> => {
  const file = await openAsBlob(path)
  const withFile = async (route: string, fields: Record<string, unknown> = {}) => {
    const body = new FormData()
    body.set("file", file, "export.xml")
    for (const [name, value] of Object.entries(fields)) {
      body.set(name, typeof value === "string" ? value : JSON.stringify(value))
    }
    const reply = await fetch(base + route, { method: "POST", headers, body })
    const text = await reply.text()
    if (!reply.ok) throw new Error(`${route} answered ${reply.status}: ${text}`)
    return JSON.parse(text).data
  }

  const analysis: { postTypes: Array<PostType> } = await withFile("/analyze")
  const postTypes = analysis.postTypes
    .filter(({ name }) => name === "post" || name === "page")
    .map(({ name, suggestedCollection: collection, requiredFields: fields }) => ({ name, collection, fields }))
  await send(`${base}/prepare`, { headers, json: { postTypes } })
  const mappings = postTypes.map(({ name, collection }) => [name, { collection, enabled: true }])
  const config = { postTypeMappings: Object.fromEntries(mappings), skipExisting: false }

  let at = await withFile("/execute", { config, phase: "taxonomy" })
  let imported = 0
  do {
    at = await withFile("/execute", { config, phase: "content", cursor: at.cursor, chunk: at.chunk })
    imported += at.result.imported
  } while (!at.done)
  await withFile("/execute", { config, phase: "finalize", cursor: at.cursor })
  if (imported === 0) throw new Error(`Nothing in ${path} was imported.`)
}

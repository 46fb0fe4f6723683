import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { standardSettings } from "../../../lib/site/packages/ThemeSettings.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Project } from "../../../services/cli/Project.ts"
import { manifestFormat, PackageId } from "../../../services/site/packages/Manifest.ts"
import { blockPath, blockStylesName, manifestPath, textOf } from "../../../services/site/packages/PackageFiles.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { readFolder } from "./folder.ts"

const manifest = (kind: string, id: string, more = ""): string => `{
  "format": ${manifestFormat},
  "kind": "${kind}",
  "id": "${id}",
  "name": "${id}",
  "version": "0.1.0",
  "description": "",${more}
}
`

const themeKeys = `

  // An admin gives these values in the console, and templates read them as settings.<name>.
  "settings": [
${standardSettings.map((setting) => `    ${JSON.stringify(Struct.omit(setting, ["required"]))},`).join("\n")}
  ],`

const pluginKeys = (id: string): string => `

  // Each needs a template, blocks/<type>.liquid.
  "blocks": [
    { "type": "${id}", "label": "Quotation", "fields": [{ "name": "text", "label": "Text", "type": "text" }] },
  ],

  // A plugin that has only blocks leaves out the rest, and runs no code.
  "main": "index.js",
  "events": ["published"],
  "permissions": { "capabilities": ["documents", "memory"], "hosts": [] },
  "settings": [],`

const pluginCode = `export default {
  // An event may come more than once, and then has the same id. Throw, and it comes again later.
  async onEvent(event, { memory = {} }) {
    if (memory.last === event.id) return
    memory.last = event.id
    memory.count = (memory.count ?? 0) + 1
    console.log(\`Publish number \${memory.count}: \${event.document?.title ?? event.url}\`)
  },
}
`

const pluginFiles = (id: string): Record<string, string> => ({
  [manifestPath]: manifest("plugin", id, pluginKeys(id)),
  "index.js": pluginCode,
  [blockPath(id)]: `<blockquote class="${id}">{{ block.text }}</blockquote>\n`,
  [`assets/${blockStylesName}`]: `.${id} {\n  font-style: italic;\n}\n`,
})

/** A copy of the default theme, without the module that builds that into the Worker. */
const themeFiles = Effect.fnUntraced(function* (id: string) {
  const files = yield* readFolder(`${(yield* Project).packageRoot}/themes/${defaultThemeId}`)
  const texts = Array.from(files).flatMap(([path, bytes]) =>
    path.endsWith(".ts") ? [] : [[path, textOf(bytes)] as const],
  )
  return { [manifestPath]: manifest("theme", id, themeKeys), ...Object.fromEntries(texts) }
})

export const newPackage = Command.make(
  "new",
  {
    kind: Argument.Literals("kind", ["theme", "plugin"]).pipe(Argument.withDescription("theme or plugin")),
    folder: Argument.String("folder").pipe(Argument.withDescription("Its name is the package's id")),
  },
  Effect.fnUntraced(function* ({ kind, folder }) {
    const [fs, path] = [yield* FileSystem, yield* Path]
    const id = path.basename(path.resolve(folder))
    if (!Schema.is(PackageId)(id) || id === defaultThemeId) {
      return yield* new CommandFailed({ message: `"${id}" cannot be an id. Name the folder as in my-${kind}.` })
    }
    if ((yield* fs.exists(folder)) && (yield* fs.readDirectory(folder)).some((name) => !name.startsWith("."))) {
      return yield* new CommandFailed({ message: `${folder} is not empty.` })
    }
    const files: Record<string, string> = kind === "theme" ? yield* themeFiles(id) : pluginFiles(id)
    for (const [name, text] of Object.entries(files)) {
      yield* fs.makeDirectory(path.dirname(path.join(folder, name)), { recursive: true })
      yield* fs.writeFileString(path.join(folder, name), text)
    }
    yield* (yield* Output).result(
      { id, kind, folder, files: Object.keys(files) },
      `Made the ${kind} ${id}. When you have edited it: pawl package pack ${folder}`,
    )
  }),
).pipe(Command.withDescription("Start a theme or a plugin that works as it is"))

import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { jobsFileName, Project, workerNames } from "../../../services/cli/Project.ts"
import { jobsFile, workerFiles } from "./starterFiles.ts"

// Leaves room for the longest Workflow's name within Cloudflare's 64 characters.
const maxNameLength = 32

const flags = {
  kind: Argument.Literals("kind", ["cron", "site", "both"]).pipe(
    Argument.withDescription("Which Workers"),
    Argument.withDefault("both"),
  ),
  name: Flag.String("name").pipe(
    Flag.withDescription("Begins the name of everything on Cloudflare; the folder's name by default"),
    Flag.filter(
      (name) => name === nameFrom(name),
      () => `up to ${maxNameLength} lower-case letters, digits and dashes`,
    ),
    Flag.optional,
  ),
}

const nameFrom = (text: string): string =>
  (text.toLowerCase().match(/[a-z0-9]+/g) ?? ["pawl"]).join("-").slice(0, maxNameLength).replace(/-$/, "")

/** Adds what is not there yet, and keeps the rest of the file. */
const ignoreInGit = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  const before = (yield* fs.exists(".gitignore")) ? yield* fs.readFileString(".gitignore") : ""
  const absent = ["node_modules", ".pawl", ".wrangler", ".dev.vars"].filter(
    (name) => !before.split("\n").some((line) => line.trim().replace(/^\/|\/$/g, "") === name),
  )
  if (absent.length > 0)
    yield* fs.writeFileString(".gitignore", `${[before.trimEnd(), ...absent].join("\n").trimStart()}\n`)
})

const run = Effect.fnUntraced(function* (options: Command.Command.Config.Infer<typeof flags>) {
  const fs = yield* FileSystem.FileSystem
  const path = yield* Path.Path
  const name = Option.getOrElse(options.name, () => nameFrom(path.basename(path.resolve())))
  const present = yield* (yield* Project).configs
  const workers = workerNames.filter((worker) => [worker, "both"].includes(options.kind) && !(worker in present))

  const files: Record<string, string> = {}
  for (const worker of workers) Object.assign(files, yield* workerFiles(worker, name))
  const inTheWay = yield* Effect.filter(Object.keys(files), (file) => fs.exists(file))
  if (inTheWay.length > 0) {
    const message = `Nothing was written, since this folder already has ${inTheWay.join(" and ")}. Give Pawl a folder of its own.`
    return yield* new CommandFailed({ message })
  }
  if (workers.includes("cron") && !(yield* fs.exists(jobsFileName))) files[jobsFileName] = yield* jobsFile

  for (const [file, text] of Object.entries(files)) {
    yield* fs.makeDirectory(path.dirname(file), { recursive: true })
    yield* fs.writeFileString(file, text)
  }
  yield* ignoreInGit

  const created = Object.keys(files)
  const installed = yield* fs.exists("node_modules/pawl")
  const lines = [
    created.length === 0 ? "This project is already set up." : `Created ${created.join(", ")}.`,
    ...(installed ? [] : ["Install Pawl in this folder: these files look for it in node_modules/pawl."]),
    "Try it with `npx pawl dev`, and put it on Cloudflare with `npx pawl deploy`.",
  ]
  yield* (yield* Output).result({ name, created }, lines.join("\n"))
})

export const init = Command.make("init", flags, run).pipe(
  Command.withDescription("Make this folder a project with a cron Worker, a site, or both"),
)

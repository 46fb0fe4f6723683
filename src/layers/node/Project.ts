import { dirname, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { CommandFailed } from "../../services/cli/CommandFailed.ts"
import type { WorkerName } from "../../services/cli/Endpoints.ts"
import { configFileOf, type Configs, privateFolderName, Project, workerNames } from "../../services/cli/Project.ts"

export const layer = Layer.effect(
  Project,
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem

    const isPawls = Effect.fnUntraced(
      function* (worker: WorkerName) {
        if (!(yield* fs.exists(configFileOf[worker]))) return false
        const text = yield* fs.readFileString(configFileOf[worker])
        const { parse } = yield* Effect.promise(() => import("smol-toml"))
        const { main } = yield* Effect.try({ try: () => parse(text), catch: (error) => error as Error })
        if (typeof main !== "string" || !(yield* fs.exists(main))) return false
        return new RegExp(`["']pawl/${worker}["']`).test(yield* fs.readFileString(main))
      },
      (effect, worker) =>
        Effect.mapError(effect, ({ message }) => new CommandFailed({ message: `${configFileOf[worker]}: ${message}` })),
    )

    return Project.of({
      packageRoot: dirname(fileURLToPath(import.meta.resolve("pawl/package.json"))),
      privateFolder: fs
        .makeDirectory(privateFolderName, { recursive: true })
        .pipe(
          Effect.andThen(fs.writeFileString(`${privateFolderName}/.gitignore`, "*\n")),
          Effect.as(privateFolderName),
        ),
      configs: Effect.map(Effect.filter(workerNames, isPawls), (workers): Configs =>
        Object.fromEntries(workers.map((worker) => [worker, resolve(configFileOf[worker])])),
      ),
    })
  }),
)

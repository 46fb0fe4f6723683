/** Keeps a theme's folder installed and active on the local site, by the same steps as any install. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Project } from "../../../services/cli/Project.ts"
import { Installed } from "../../../services/site/packages/InstallPackage.ts"
import { publicKeyOf } from "../../site/packages/signatures.ts"
import { explain } from "../explain.ts"
import { defaultKeyFile, makeKeyUnlessThere, readSigningKey } from "../package/keys.ts"
import { signFolder } from "../package/pack.ts"
import { siteClient } from "../site/client.ts"
import { waitForRun } from "../site/waitForRun.ts"

/** The key that `pawl package pack` uses, so that a packed version can follow as an upgrade. */
const trustOwnKey = Effect.gen(function* () {
  yield* (yield* Project).privateFolder
  yield* makeKeyUnlessThere(defaultKeyFile)
  const [key, { packages }] = [yield* publicKeyOf(yield* readSigningKey(defaultKeyFile)), yield* siteClient]
  if ((yield* packages.keys()).keys.some((trusted) => trusted.key === key)) return
  yield* packages.trust({ payload: { key, name: "This computer" } })
})

/** An editor may write a file in several steps. */
const settleMs = 50

export const watchTheme = Effect.fnUntraced(function* (folder: string) {
  const [fs, output, { packages }] = [yield* FileSystem, yield* Output, yield* siteClient]
  if (!(yield* fs.exists(folder))) {
    return yield* new CommandFailed({
      message: `There is no folder ${folder}. To start one: pawl package new theme ${folder}`,
    })
  }
  yield* trustOwnKey

  let shown: string | undefined
  const show = Effect.gen(function* () {
    const { archive, packed } = yield* signFolder(folder, defaultKeyFile)
    const { digest, manifest } = packed
    if (manifest.kind !== "theme") return yield* new CommandFailed({ message: `${folder} is a plugin.` })
    if (digest === shown) return
    const source = yield* packages.upload({ payload: archive })
    yield* waitForRun((yield* packages.install({ payload: { source, digest } })).runId, Installed)
    yield* packages.activateTheme({ params: manifest })
    shown = digest
    yield* output.note(`The site shows ${folder} as it is now.`)
  }).pipe(Effect.catch((error) => output.note(`${output.paint("bad", `${folder} is not shown.`)} ${explain(error)}`)))

  // It holds one change, so all that are made during an install lead to one more.
  const changes = yield* Queue.sliding<void>(1)
  const watching = yield* Queue.sliding<void>(1)
  yield* fs.watch(folder, { recursive: true, onReady: () => void Queue.offerUnsafe(watching, undefined) }).pipe(
    Stream.runForEach(() => Queue.offer(changes, undefined)),
    Effect.catch((error) => output.note(`${folder} is no longer watched. ${explain(error)}`)),
    Effect.ensuring(Queue.offer(watching, undefined)),
    Effect.forkScoped,
  )
  yield* Queue.take(watching)
  yield* show
  yield* Queue.take(changes).pipe(
    Effect.andThen(Effect.sleep(settleMs)),
    Effect.andThen(show),
    Effect.forever,
    Effect.forkScoped,
  )
})

import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as KeyFormat from "effect/crypto/KeyFormat"
import * as Signature from "effect/crypto/Signature"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { privateFolderName, Project } from "../../../services/cli/Project.ts"
import { newSigningKey, publicKeyOf } from "../../site/packages/signatures.ts"

export const defaultKeyFile = `${privateFolderName}/package-key.pem`

const pem = KeyFormat.pem(KeyFormat.pkcs8)

export const readSigningKey = Effect.fnUntraced(function* (file: string) {
  const fs = yield* FileSystem
  if (!(yield* fs.exists(file))) {
    return yield* new CommandFailed({ message: `There is no key at ${file}. \`pawl package keygen\` makes one.` })
  }
  return yield* KeyFormat.decodePrivate(pem, Signature.ed25519, yield* fs.readFileString(file)).pipe(
    Effect.mapError(() => new CommandFailed({ message: `${file} is not an Ed25519 private key in PEM form.` })),
  )
})

/** Says whether it made one. */
export const makeKeyUnlessThere = Effect.fnUntraced(function* (file: string) {
  const fs = yield* FileSystem
  if (yield* fs.exists(file)) return false
  yield* fs.writeFileString(file, yield* KeyFormat.encode(pem, yield* newSigningKey), { flag: "wx", mode: 0o600 })
  return true
})

export const keygen = Command.make(
  "keygen",
  { out: Flag.String("out").pipe(Flag.withDescription(`In place of ${defaultKeyFile}`), Flag.optional) },
  Effect.fnUntraced(function* ({ out }) {
    const output = yield* Output
    if (Option.isNone(out)) yield* (yield* Project).privateFolder
    const file = Option.getOrElse(out, () => defaultKeyFile)
    yield* output.note(
      (yield* makeKeyUnlessThere(file))
        ? `The private key is in ${file}. Keep a copy: only it can sign upgrades. The public key:`
        : `${file} is there already, and stays. Its public key:`,
    )
    const key = yield* publicKeyOf(yield* readSigningKey(file))
    yield* output.result({ key, file }, key)
  }),
).pipe(Command.withDescription("Make a signing key, unless there is one, and print its public half"))

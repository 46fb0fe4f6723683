import { gzipSync } from "node:zlib"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { counted } from "../../../lib/platform/Counted.ts"
import { tarOf } from "../../../lib/site/packages/Archive.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { PublicKey } from "../../../services/site/packages/Manifest.ts"
import { textOf } from "../../../services/site/packages/PackageFiles.ts"
import { type Candidate, readPackage } from "../../site/packages/readPackage.ts"
import { signed } from "../../site/packages/signatures.ts"
import { optionalFlag } from "../flags.ts"
import { describe, titleOf } from "./describe.ts"
import { readFolder, readPackageFile } from "./folder.ts"
import { defaultKeyFile, readSigningKey } from "./keys.ts"

const report = Effect.fnUntraced(function* (file: string, { manifest, digest, key, files }: Candidate) {
  yield* (yield* Output).result(
    { file, digest, key, manifest, files: [...files.keys()] },
    `${file} is the ${titleOf(manifest)}: ${counted(files.size, "file")}, signed by\n${key}${describe(manifest)}`,
  )
})

export const signFolder = Effect.fnUntraced(function* (folder: string, key: string) {
  const files = yield* readFolder(folder)
  for (const [path, bytes] of files) {
    if (/^-----BEGIN [A-Z ]*PRIVATE KEY-----/m.test(textOf(bytes))) {
      return yield* new CommandFailed({ message: `${path} holds a private key. Move it out of ${folder}.` })
    }
  }
  const archive = gzipSync(yield* tarOf(yield* signed(files, yield* readSigningKey(key))))
  // As the site will read it.
  const packed = yield* readPackage(archive)
  return { archive, packed }
})

export const pack = Command.make(
  "pack",
  {
    folder: Argument.String("folder").pipe(Argument.withDescription("As `pawl package new` made it")),
    key: Flag.String("key").pipe(Flag.withDescription("The private key's file"), Flag.withDefault(defaultKeyFile)),
    out: optionalFlag(Flag.String("out"), "In place of <id>-<version>.tgz"),
  },
  Effect.fnUntraced(function* ({ folder, key, out }) {
    const { archive, packed } = yield* signFolder(folder, key)
    const file = Option.getOrElse(out, () => `${packed.manifest.id}-${packed.manifest.version}.tgz`)
    yield* (yield* FileSystem).writeFile(file, archive)
    yield* report(file, packed)
  }),
).pipe(Command.withDescription("Check a folder, sign it and make a package of it"))

export const verify = Command.make(
  "verify",
  {
    file: Argument.String("file").pipe(Argument.withDescription("A package")),
    signer: optionalFlag(Flag.withSchema(Flag.String("signer"), PublicKey), "Fail unless this public key signed it"),
  },
  Effect.fnUntraced(function* ({ file, signer }) {
    const found = yield* readPackage(yield* readPackageFile(file))
    if (Option.isSome(signer) && signer.value !== found.key) {
      return yield* new CommandFailed({ message: `${file} is signed by another key: ${found.key}` })
    }
    yield* report(file, found)
  }),
).pipe(Command.withDescription("Check a package's signature, and say who signed it and what it asks for"))

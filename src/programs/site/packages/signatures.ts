/** Who vouches for a package's files. Whether they are trusted is the site's to say. */
import * as Signature from "effect/crypto/Signature"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Schema from "effect/Schema"
import { hashesOf, listingOf, refuse } from "../../../lib/site/packages/Archive.ts"
import { PackageRefused } from "../../../services/site/packages/InstallPackage.ts"
import { PublicKey } from "../../../services/site/packages/Manifest.ts"
import { type Files, signaturePath, textOf } from "../../../services/site/packages/PackageFiles.ts"

const SignatureFile = Schema.fromJsonString(
  Schema.Struct({
    key: PublicKey,
    signature: Schema.Uint8ArrayFromHex,
    files: Schema.Record(Schema.String, Schema.String),
  }),
)

export type SigningKey = Signature.PrivateKey<Signature.Ed25519>

const keyPrefix = "ed25519:"
const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text)

// Provided here and not in the app's layers: tests never fake it, and only an install should load its modules.
const withWebCrypto = Effect.provide(Signature.layerWebCrypto)

export const newSigningKey = Signature.Signature.use((signatures) =>
  signatures.generateKeyPair(Signature.ed25519),
).pipe(
  Effect.map(({ privateKey }): SigningKey => privateKey),
  withWebCrypto,
  Effect.orDie,
)

export const publicKeyOf = (signingKey: SigningKey) =>
  Signature.Signature.use((signatures) => signatures.publicKeyOf(signingKey)).pipe(
    Effect.flatMap(Signature.toBytes),
    Effect.map((bytes) => keyPrefix + Hex.encode(bytes)),
    withWebCrypto,
    Effect.orDie,
  )

/** The files, with their signature. */
export const signed = Effect.fnUntraced(
  function* (files: Files, signingKey: SigningKey) {
    const hashes = hashesOf(files)
    const signature = yield* (yield* Signature.Signature).sign(signingKey, utf8(listingOf(hashes)))
    const text = yield* Schema.encodeEffect(SignatureFile)({
      key: yield* publicKeyOf(signingKey),
      signature,
      files: hashes,
    })
    return new Map([...files, [signaturePath, utf8(text)]])
  },
  withWebCrypto,
  Effect.orDie,
)

const holds = Effect.fnUntraced(
  function* ({ key, signature, files }: typeof SignatureFile.Type) {
    const bytes = yield* Effect.fromResult(Hex.decode(key.slice(keyPrefix.length)))
    const publicKey = yield* Signature.publicKey(Signature.ed25519, bytes)
    return yield* (yield* Signature.Signature).verify(publicKey, signature, utf8(listingOf(files)))
  },
  withWebCrypto,
  Effect.orElseSucceed(() => false),
)

/** The public key that signed exactly these files. */
export const signerOf = Effect.fnUntraced(function* (files: Files) {
  if (!files.has(signaturePath))
    return yield* new PackageRefused({ message: "The package is not signed.", reason: { _tag: "Unsigned" } })
  const claim = yield* Schema.decodeEffect(SignatureFile)(textOf(files.get(signaturePath))).pipe(
    Effect.mapError(() => refuse(`${signaturePath} cannot be read.`)),
  )
  if (!(yield* holds(claim))) return yield* refuse("The package was altered: its signature does not hold.")
  const [listed, found] = [new Map(Object.entries(claim.files)), new Map(Object.entries(hashesOf(files)))]
  const path = [...found.keys(), ...listed.keys()].find((path) => listed.get(path) !== found.get(path))
  if (path === undefined) return claim.key
  const change = !listed.has(path) ? "added" : found.has(path) ? "changed" : "removed"
  return yield* refuse(`The package was altered: ${path.slice(0, 200)} was ${change} after it was signed.`)
})

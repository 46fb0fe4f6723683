/** A package's files as a tarball. Nothing is ever unpacked onto a disk. */
import * as Effect from "effect/Effect"
import * as Tar from "effect/encoding/Tar"
import * as Stream from "effect/Stream"
import { PackageRefused } from "../../../services/site/packages/InstallPackage.ts"
import { type Files, packageLimits, signaturePath } from "../../../services/site/packages/PackageFiles.ts"
import { messageOf } from "../../platform/ErrorMessage.ts"
import { sha256 } from "../backup/Hashes.ts"
import { isClutter } from "../sources/FileNames.ts"
import { gunzip } from "../sources/Streams.ts"

export const refuse = (message: string): PackageRefused => new PackageRefused({ message })

export const tooLarge = (): PackageRefused =>
  refuse(`A package may have ${packageLimits.bytes / 2 ** 20} MiB, packed or unpacked, and this has more.`)

const notAPackage = (cause: unknown): PackageRefused =>
  new PackageRefused({
    message: `This is not a tarball of a package, or it is damaged: ${messageOf(cause)}`,
    reason: { _tag: "NotAPackage" },
  })

export const bounded = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>) =>
  Stream.limitBytes(
    bytes as Stream.Stream<Uint8Array, E | PackageRefused, R>,
    packageLimits.bytes,
    (): Stream.Stream<Uint8Array, E | PackageRefused, R> => Stream.fail(tooLarge()),
  )

const quoted = (path: string): string => JSON.stringify(path.slice(0, 200))

const leavesPackage = (path: string): boolean => /^\/|^[a-z]:|\\|(?:^|\/)\.\.(?:\/|$)/i.test(path)

// Such a name is the same in a URL, on every disk and in a line of the listing.
const isPlain = (path: string): boolean => path.length <= 200 && /^[\w@+-][\w.@+-]*(?:\/[\w@+-][\w.@+-]*)*$/.test(path)

const addEntry = Effect.fnUntraced(function* (files: Map<string, Uint8Array>, { header, body }: Tar.Entry<unknown>) {
  const path = header.path.replace(/^\.\//, "")
  if (leavesPackage(path)) return yield* refuse(`The path ${quoted(path)} leaves the package.`)
  if (header.type === "Directory" || isClutter(path)) return
  if (header.type !== "File") return yield* refuse(`${quoted(path)} is a link or a device. A package holds only files.`)
  if (!isPlain(path)) return yield* refuse(`Rename ${quoted(path)}: a name may have only A-Z, a-z, 0-9 and . _ - + @`)
  if (files.has(path)) return yield* refuse(`${path} is in the package twice.`)
  if (files.size >= packageLimits.files) return yield* refuse(`A package may have ${packageLimits.files} files.`)
  files.set(path, yield* Stream.mkUint8Array(body))
})

/** Takes a tarball, gzipped or not. */
export const readArchive = (archive: Uint8Array): Effect.Effect<Files, PackageRefused> =>
  Effect.suspend(() => {
    if (archive.length > packageLimits.bytes) return tooLarge()
    const files = new Map<string, Uint8Array>()
    // In small pieces, so that decompression stops soon after the limit.
    const pieces = Stream.map(Stream.range(0, archive.length >> 14), (n) => archive.subarray(n << 14, (n + 1) << 14))
    const tar = archive[0] === 0x1f && archive[1] === 0x8b ? bounded(gunzip(pieces)) : Stream.succeed(archive)
    return Stream.pipeThroughChannel(tar as Stream.Stream<Uint8Array, unknown>, Tar.decode()).pipe(
      Stream.runForEach((entry) => addEntry(files, entry)),
      Effect.mapBoth({
        onSuccess: () => files,
        onFailure: (cause) => (cause instanceof PackageRefused ? cause : notAPackage(cause)),
      }),
    )
  })

const inOrder = <A>(entries: Iterable<[string, A]>): Array<[string, A]> =>
  Array.from(entries).sort(([a], [b]) => (a < b ? -1 : 1))

/** The same files always give the same bytes. */
export const tarOf = (files: Files): Effect.Effect<Uint8Array> =>
  Stream.fromIterable(inOrder(files)).pipe(
    Stream.map(([path, bytes]) => Tar.file(path, bytes, { mtime: new Date(0) })),
    Stream.pipeThroughChannel(Tar.encode()),
    Stream.mkUint8Array,
    Effect.orDie,
  )

export type Hashes = Readonly<Record<string, string>>

export const hashesOf = (files: Files): Hashes =>
  Object.fromEntries(inOrder(files).flatMap(([path, bytes]) => (path === signaturePath ? [] : [[path, sha256(bytes)]])))

/** What a signature covers: a heading, and then the lines that `sha256sum` would print. */
export const listingOf = (hashes: Hashes): string =>
  ["pawl-package 1\n", ...inOrder(Object.entries(hashes)).map(([path, hash]) => `${hash}  ${path}\n`)].join("")

export const digestOf = (files: Files): string => sha256(listingOf(hashesOf(files)))

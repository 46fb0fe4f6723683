/** What every reader makes of its source, in words that belong to no one system. */
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import type { StorageError } from "../../platform/StorageError.ts"

/** The source cannot be read as it is. The message names the place and the cause. */
export class SourceInvalid extends Schema.TaggedError<SourceInvalid>()("SourceInvalid", { message: Schema.String }) {}

export type Reading<A> = Stream.Stream<A, SourceInvalid | StorageError>

/** Each run of the stream starts from the first byte: readers survey a source before they read it. */
export type Bytes = Reading<Uint8Array>

export interface ReadOptions {
  readonly now: number
  /** Where the old site answers, if the source does not say or it has moved. */
  readonly from?: string | undefined
}

/** A tag, category or author. */
export interface Term {
  readonly name: string
  readonly slug?: string | undefined
  readonly description?: string | undefined
  /** Paths of its listing on the old site. */
  readonly aliases?: ReadonlyArray<string> | undefined
}

export interface Entry {
  readonly _tag: "Entry"
  /** The same in every export of the old site. */
  readonly key: string
  /** Where it is in the source, in words for the report. */
  readonly source: string
  readonly collection: string
  readonly title: string
  /** Markdown. */
  readonly body: string
  readonly summary?: string | undefined
  readonly slug: string
  /** Decoded. Absent if the old site gave it no address of its own. */
  readonly path?: string | undefined
  readonly aliases: ReadonlyArray<string>
  /** False for anything that a stranger could not read there. A public entry with a future date is scheduled. */
  readonly isPublic: boolean
  readonly date?: number | undefined
  readonly updatedAt?: number | undefined
  readonly authors: ReadonlyArray<Term>
  readonly tags: ReadonlyArray<Term>
  /** The key of another entry. */
  readonly parent?: string | undefined
  /** A link, like those in the body. */
  readonly image?: string | undefined
  /** From links as they are written here to the keys of the files they lead to. */
  readonly files: Readonly<Record<string, string>>
  /** Values of any other fields, by name. */
  readonly fields?: Readonly<Record<string, unknown>> | undefined
}

export interface MediaFile {
  readonly _tag: "MediaFile"
  /** A URL, or a path inside the folder. */
  readonly key: string
  readonly location: { readonly url: string } | { readonly path: string }
  readonly alt?: string | undefined
}

export interface MenuLink {
  readonly label: string
  readonly url: string
  readonly children: ReadonlyArray<MenuLink>
}

export interface Menu {
  readonly _tag: "Menu"
  readonly name: string
  readonly links: ReadonlyArray<MenuLink>
}

export interface SiteDetails {
  readonly _tag: "SiteDetails"
  readonly title?: string | undefined
  readonly description?: string | undefined
  readonly language?: string | undefined
}

export interface LeftOut {
  readonly _tag: "LeftOut"
  readonly source: string
  readonly reason: string
}

export type Item = Entry | MediaFile | Menu | SiteDetails | LeftOut

export const leftOut = (source: string, reason: string): LeftOut => ({ _tag: "LeftOut", source, reason })

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

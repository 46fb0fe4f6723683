/**
 * Unsaved edits in the browser's storage. Each opening of a document writes a note of its own, and holds a Web Lock of
 * the same name. The browser frees the lock however the tab ends, which is how others know that the note was left.
 */
import { titleField } from "../../../../src/services/site/model/Collection.ts"
import type { Edit, Edited, Key, Saved } from "./edits.ts"
import { encrypt, readEncrypted } from "./encryptedStorage.ts"

const storageFormat = 3

/** Where a note's edits belong. `document` is absent before the first save. */
export interface Place {
  readonly collection: string
  readonly document?: string | undefined
  readonly title: string
}

export interface Note {
  readonly edits: ReadonlyArray<Edit>
  /** Goes with a new document's first save, so that sending it again makes no second one. */
  readonly creationKey: string
  readonly place: Place
  /** Its key in storage. */
  readonly name: string
  readonly opening: string
  readonly writtenAt: number
}

let queue: Promise<unknown> = Promise.resolve()

/** Encryption is asynchronous, so work on the storage is queued to keep its order. */
const queued = <A>(work: () => Promise<A>): Promise<A> => (queue = queue.then(work, work))

const read = async (name: string): Promise<ReadonlyArray<Note>> => {
  const stored = JSON.parse((await readEncrypted(name)) ?? "{}")
  return stored.format === storageFormat ? [{ ...stored, name }] : []
}

/** Null for a note without edits, which is not kept. */
const encode = async ({ name, ...note }: Note): Promise<string | null> =>
  note.edits.length === 0 ? null : encrypt(name, JSON.stringify({ ...note, format: storageFormat }))

const write = (name: string, encoded: string | null): void =>
  encoded === null ? localStorage.removeItem(name) : localStorage.setItem(name, encoded)

/** Takes one edit out of a note that was left. */
export const strikeOut = ({ name }: Note, key: Key): void =>
  void queued(async () => {
    const [note] = await read(name)
    if (note) write(name, await encode({ ...note, edits: note.edits.filter((edit) => edit.key !== key) }))
  })

const namesWith = (part: string): Array<string> => Object.keys(localStorage).filter((name) => name.includes(part))

/** A note gets another name each time that it is taken up, but keeps its creation key. */
export const discard = ({ name, opening, creationKey }: Note): Promise<void> =>
  queued(async () => {
    const notes = (await Promise.all(namesWith(name.replace(opening, "")).map(read))).flat()
    for (const note of notes) if (note.creationKey === creationKey) write(note.name, null)
  })

const prefixOf = (person: string): string => `pawl-unsaved:${person}:`

const unheld = (prefix: string): Promise<ReadonlyArray<Note>> =>
  queued(async () => {
    // Listed before the locks are, since a note is only written once its lock is held.
    const names = namesWith(prefix)
    const { held = [] } = await navigator.locks.query()
    const isHeld = (name: string) => held.some((lock) => name.endsWith(`:${lock.name}`))
    return (await Promise.all(names.filter((name) => !isHeld(name)).map(read))).flat()
  })

/** The person's notes that no open editor holds, on any document. */
export const leftBy = (person: string): Promise<ReadonlyArray<Note>> => unheld(prefixOf(person))

/** Whether this browser keeps edits to the document, in an open editor or not. */
export const hasUnsaved = (documentId: string): Promise<boolean> =>
  queued(async () => (await Promise.all(namesWith(`:${documentId}:`).map(read))).flat().length > 0)

const placeOf = ({ collection, document, edits }: Edited): Place => {
  const typed = edits.find(({ key }) => key === `field:${titleField(collection)?.id}`)?.value
  const title = typeof typed === "string" ? typed.slice(0, 200) : (document?.title ?? "")
  return { collection: collection.id, document: document?.id, title }
}

export class Recovery {
  readonly #person: string
  readonly #opening = crypto.randomUUID()
  /** The name of this opening's note, while it has one. */
  #written: string | undefined
  #isHeld = false
  /** What is to be kept next. It replaces what has not been written yet. */
  #pending: { readonly edited: Edited; readonly creationKey: string } | undefined
  #keeping = Promise.resolve(true)

  constructor(person: string) {
    this.#person = person
  }

  /** Settles once no other opening can take this one's note, which lasts until `signal` aborts. */
  hold(signal: AbortSignal): Promise<void> {
    this.#isHeld = true
    signal.addEventListener("abort", () => (this.#isHeld = false))
    return new Promise((held) => {
      void navigator.locks.request(this.#opening, async () => {
        held()
        if (!signal.aborted) await new Promise((release) => signal.addEventListener("abort", release))
      })
    })
  }

  /** The notes on this document that no open editor holds: this tab's own from before a reload, then the newest. */
  async left(saved: Saved): Promise<ReadonlyArray<Note>> {
    const prefix = this.#prefix(saved)
    const isOwn = ({ opening }: Note) => Number(opening === sessionStorage.getItem(prefix))
    return (await unheld(prefix)).toSorted((a, b) => isOwn(b) - isOwn(a) || b.writtenAt - a.writtenAt)
  }

  /** The next `keep` takes this note's place. */
  adopt({ name }: Note): void {
    this.#written = name
  }

  /** Says whether the storage took it. */
  keep(edited: Edited, creationKey: string): Promise<boolean> {
    const isQueued = this.#pending !== undefined
    this.#pending = { edited, creationKey }
    if (isQueued) return this.#keeping
    return (this.#keeping = queued(async () => {
      // A note can have megabytes, so the browser first gets to show the key that was pressed.
      await new Promise((resolve) => setTimeout(resolve))
      const newest = this.#pending!
      this.#pending = undefined
      return this.#store(newest.edited, newest.creationKey)
    }))
  }

  async #store(edited: Edited, creationKey: string): Promise<boolean> {
    const [prefix, opening] = [this.#prefix(edited), this.#opening]
    const name = prefix + opening
    const place = placeOf(edited)
    const encoded = await encode({ edits: edited.edits, creationKey, place, name, opening, writtenAt: Date.now() })
    const former = this.#written
    // Left as text, since this runs for each key.
    const before = former === undefined ? null : localStorage.getItem(former)
    // A closed editor's last save may end after the next opening has adopted its note.
    if (!this.#isHeld && former !== undefined && before === null) return true
    // A nearly full storage has no room for both.
    if (former !== undefined) localStorage.removeItem(former)
    try {
      write(name, encoded)
      this.#written = encoded === null ? undefined : name
      if (this.#isHeld) sessionStorage.setItem(prefix, opening)
      return true
    } catch {
      if (former !== undefined) write(former, before)
      return false
    }
  }

  #prefix({ collection, document }: Saved): string {
    return `${prefixOf(this.#person)}${document?.id ?? collection.id}:`
  }
}

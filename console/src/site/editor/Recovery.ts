/**
 * Unsaved edits in the browser's storage. Each opening of a document writes a note of its own, and holds a Web Lock of
 * the same name. The browser frees the lock however the tab ends, which is how others know that the note was left.
 */
import type { Edit, Key, Saved } from "./edits.ts"
import { encrypt, readEncrypted } from "./encryptedStorage.ts"

const storageFormat = 2

export interface Unsaved {
  readonly edits: ReadonlyArray<Edit>
  /** Goes with a new document's first save, so that sending it again makes no second one. */
  readonly creationKey: string
}

export interface Note extends Unsaved {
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

export class Recovery {
  readonly #person: string
  readonly #opening = crypto.randomUUID()
  /** The name of this opening's note, while it has one. */
  #written: string | undefined
  #isHeld = false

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
  left(saved: Saved): Promise<ReadonlyArray<Note>> {
    const prefix = this.#prefix(saved)
    const isOwn = ({ opening }: Note) => Number(opening === sessionStorage.getItem(prefix))
    return queued(async () => {
      // Listed before the locks are, since a note is only written once its lock is held.
      const names = Object.keys(localStorage).filter((name) => name.startsWith(prefix))
      const { held = [] } = await navigator.locks.query()
      return (await Promise.all(names.map(read)))
        .flat()
        .filter(({ opening }) => !held.some(({ name }) => name === opening))
        .toSorted((a, b) => isOwn(b) - isOwn(a) || b.writtenAt - a.writtenAt)
    })
  }

  /** The next `keep` takes this note's place. */
  adopt({ name }: Note): void {
    this.#written = name
  }

  /** Says whether the storage took it. */
  keep(saved: Saved, unsaved: Unsaved): Promise<boolean> {
    const [prefix, opening] = [this.#prefix(saved), this.#opening]
    const name = prefix + opening
    return queued(async () => {
      const encoded = await encode({ ...unsaved, name, opening, writtenAt: Date.now() })
      const former = this.#written
      // Left as text, since this runs for each key and a note can have megabytes.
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
    })
  }

  #prefix({ collection, document }: Saved): string {
    return `pawl-unsaved:${this.#person}:${document?.id ?? collection.id}:`
  }
}

/**
 * Unsaved edits in the browser's storage. Each opening of a document writes a note of its own, and holds a Web Lock of
 * the same name. The browser frees the lock however the tab ends, which is how others know that the note was left.
 */
import type { Edit, Key, Saved } from "./edits.ts"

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

const read = (name: string): ReadonlyArray<Note> => {
  const stored = JSON.parse(localStorage.getItem(name) ?? "{}")
  return stored.format === storageFormat ? [{ ...stored, name }] : []
}

const write = ({ name, ...note }: Note): void =>
  note.edits.length === 0
    ? localStorage.removeItem(name)
    : localStorage.setItem(name, JSON.stringify({ ...note, format: storageFormat }))

/** Takes one edit out of a note that was left. */
export const strikeOut = ({ name }: Note, key: Key): void =>
  read(name).forEach((note) => write({ ...note, edits: note.edits.filter((edit) => edit.key !== key) }))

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
  async left(saved: Saved): Promise<ReadonlyArray<Note>> {
    const prefix = this.#prefix(saved)
    // Listed before the locks are, since a note is only written once its lock is held.
    const names = Object.keys(localStorage).filter((name) => name.startsWith(prefix))
    const { held = [] } = await navigator.locks.query()
    const isOwn = ({ opening }: Note) => Number(opening === sessionStorage.getItem(prefix))
    return names
      .flatMap(read)
      .filter(({ opening }) => !held.some(({ name }) => name === opening))
      .toSorted((a, b) => isOwn(b) - isOwn(a) || b.writtenAt - a.writtenAt)
  }

  /** The next `keep` takes this note's place. */
  adopt({ name }: Note): void {
    this.#written = name
  }

  /** Says whether the storage took it. */
  keep(saved: Saved, unsaved: Unsaved): boolean {
    const former = this.#written
    // Left as text, since this runs for each key and a note can have megabytes.
    const before = former === undefined ? null : localStorage.getItem(former)
    // A closed editor's last save may end after the next opening has adopted its note.
    if (!this.#isHeld && former !== undefined && before === null) return true
    const [prefix, opening] = [this.#prefix(saved), this.#opening]
    // A nearly full storage has no room for both.
    if (former !== undefined) localStorage.removeItem(former)
    try {
      write({ ...unsaved, name: prefix + opening, opening, writtenAt: Date.now() })
      this.#written = unsaved.edits.length > 0 ? prefix + opening : undefined
      if (this.#isHeld) sessionStorage.setItem(prefix, opening)
      return true
    } catch {
      if (former !== undefined && before !== null) localStorage.setItem(former, before)
      return false
    }
  }

  #prefix({ collection, document }: Saved): string {
    return `pawl-unsaved:${this.#person}:${document?.id ?? collection.id}:`
  }
}

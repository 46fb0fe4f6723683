/** An open document: what is typed goes to this browser's storage at once, and to the site after a pause. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { BadRequest, Conflict } from "../../../../src/services/platform/Refusals.ts"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { errorAt } from "../../shell/failures.ts"
import { isTransient, send } from "../../shell/requests.ts"
import { site } from "../api.ts"
import * as Edits from "./edits.ts"
import { type Note, Recovery, strikeOut } from "./Recovery.ts"

const pauseMs = 900
/** Someone who never pauses is still saved this often. */
const longestWaitMs = 10_000
const retryMs = 4000

let openings = 0

export interface DraftState extends Edits.Saved {
  readonly edits: ReadonlyArray<Edits.Edit>
  /** Why the last save failed. */
  readonly error: unknown
  /** False while the browser's storage refuses the edits. */
  readonly kept: boolean
  /** False until the browser's storage has been searched for earlier edits. */
  readonly recovered: boolean
  /** What other tabs left unsaved in this document. */
  readonly leftovers: ReadonlyArray<Note>
  /** How many other new documents were left before their first save. */
  readonly unstarted: number
}

export const openDocument = Effect.fnUntraced(function* (collectionId: string, id: string | undefined) {
  const document = id === undefined ? undefined : yield* site.documents.get({ params: { id } })
  const collection = yield* site.collections.get({ params: { id: document?.collection ?? collectionId } })
  const saved: Edits.Saved = { collection, document }
  return saved
})

export class Draft {
  state: DraftState
  /** Differs each time that a document is opened. */
  readonly identity = ++openings
  readonly #recovery: Recovery
  #creationKey: string = crypto.randomUUID()
  /** An explicit save stays explicit when it is retried, and does not become an autosave. */
  #ownVersion = false
  readonly #listeners = new Set<() => void>()
  #timer: ReturnType<typeof setTimeout> | undefined
  #waitingSince: number | undefined
  #saves: Promise<void> = Promise.resolve()

  constructor(person: string, saved: Edits.Saved) {
    this.#recovery = new Recovery(person)
    this.state = { ...saved, edits: [], error: undefined, kept: true, recovered: false, leftovers: [], unstarted: 0 }
  }

  /** Recovers unsaved edits from a closed tab, and locks this tab's own against others until `signal` aborts. */
  async open(signal: AbortSignal): Promise<void> {
    await this.#recovery.hold(signal)
    const [note, ...others] = await this.#recovery.left(this.state)
    if (signal.aborted || this.state.recovered) return
    if (note) {
      this.#recovery.adopt(note)
      this.#creationKey = note.creationKey
      this.#update({ edits: note.edits })
      this.receive({ collection: this.state.collection, document: this.state.document })
    }
    this.#update({ recovered: true, unstarted: this.state.document ? 0 : others.length })
    await this.findLeftovers()
  }

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  set(key: Edits.Key, value: unknown): void {
    this.#update({ edits: Edits.withEdit(this.state, this.state.edits, key, value) })
    this.#waitingSince ??= Date.now()
    this.#saveIn(Math.min(pauseMs, this.#waitingSince + longestWaitMs - Date.now()))
  }

  /** Loads the document's latest state, and saves any pending edits. */
  receive(saved: Edits.Saved): void {
    this.#takeIn(saved)
    this.#saveIn(pauseMs)
  }

  /** Brings `state.leftovers` up to date, and forgets those that the site has. */
  async findLeftovers(): Promise<void> {
    if (this.state.document === undefined || !this.state.recovered) return
    const leftovers = await this.#recovery.left(this.state)
    for (const note of leftovers) {
      const needless = note.edits.filter((edit) => Edits.rebased(this.state, [edit]).length === 0)
      for (const { key } of needless) strikeOut(note, key)
    }
    this.#update({ leftovers })
  }

  /** Settles an edit that another tab left. It is saved as a version of its own, so that history keeps this tab's. */
  settle(note: Note, { key, value }: Edits.Edit, choice: "use" | "discard"): void {
    strikeOut(note, key)
    if (choice === "use") {
      this.set(key, value)
      void this.save({ autosave: false })
    }
    void this.findLeftovers()
  }

  /** Settles a conflict. Mine is saved as a version of its own, so that history keeps theirs. */
  choose(key: Edits.Key, side: "mine" | "theirs"): void {
    const from = Edits.savedValue(this.state, key)
    const settled = (edit: Edits.Edit) => (side === "mine" ? [{ ...edit, from }] : [])
    this.#update({ edits: this.state.edits.flatMap((edit) => (edit.key === key ? settled(edit) : [edit])) })
    void this.save({ autosave: false })
  }

  /** Saves go out one at a time. A failure is left in `state.error`. */
  save({ autosave } = { autosave: true }): Promise<void> {
    clearTimeout(this.#timer)
    this.#waitingSince = undefined
    return (this.#saves = this.#saves.then(() => this.#attempt(autosave)))
  }

  /** The document, once the site has all that is on screen. */
  readonly whenSaved: Effect.Effect<DocumentDetail, Error> = Effect.promise(() => this.save()).pipe(
    Effect.flatMap(() => {
      const { document, edits, error } = this.state
      if (error instanceof Error) return Effect.fail(error)
      if (edits[0]) return Effect.fail(new Error(`“${edits[0].label}” is not saved yet. See to that first.`))
      return document ? Effect.succeed(document) : Effect.fail(new Error("Write something first."))
    }),
  )

  #update(changes: Partial<DraftState>): void {
    const before = this.state
    this.state = { ...before, ...changes }
    if (changes.edits && before.edits.length + changes.edits.length > 0) {
      void this.#recovery
        .keep(this.state, { edits: changes.edits, creationKey: this.#creationKey })
        .then((kept) => kept === this.state.kept || this.#update({ kept }))
    }
    for (const listener of this.#listeners) listener()
  }

  #saveIn(ms: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => void this.save(), ms)
  }

  #takeIn(saved: Edits.Saved, edits = this.state.edits): void {
    const isOlder = (saved.document?.version ?? 0) < (this.state.document?.version ?? 0)
    const newest = isOlder ? { collection: this.state.collection, document: this.state.document } : saved
    this.#update({ ...newest, edits: Edits.rebased(newest, edits) })
  }

  /** A save that got no answer may have arrived, and must not be taken for someone else's. */
  async #askAfterUnanswered(): Promise<void> {
    const { collection, document, edits } = this.state
    const unanswered = edits.flatMap((edit) => (edit.sent === undefined ? [] : [{ ...edit, value: edit.sent }]))
    if (unanswered.length === 0) return
    if (document) return this.#takeIn(await send(openDocument(collection.id, document.id)))
    // The same values go again, so that the document holds what `sent` says, whichever try arrived.
    const again = unanswered.filter((edit) => !Edits.isOrphan(this.state, edit))
    await this.#create(again).catch(async (error) => {
      if (!(await this.#getsPast(error, { collection, document }, again))) throw error
    })
  }

  async #create(edits: ReadonlyArray<Edits.Edit>): Promise<void> {
    const { collection } = this.state
    const payload = { ...Edits.payloadOf(this.state, edits), collection: collection.id, key: this.#creationKey }
    const { repeated: _, editedSince, ...document } = await send(site.documents.create({ payload }))
    const saved = { collection, document }
    // If the document was edited after it was created, its values do not show which of our edits arrived.
    this.#acknowledge(saved, editedSince ? [] : edits, Edits.ontoCreated(saved, this.state.edits))
  }

  async #attempt(autosave: boolean): Promise<void> {
    this.#ownVersion ||= !autosave
    try {
      await this.#askAfterUnanswered()
      await this.#saveReady(!this.#ownVersion)
      this.#ownVersion = false
      this.#update({ error: undefined })
    } catch (error) {
      this.#update({ error })
      if (isTransient(error) && this.#listeners.size > 0) this.#saveIn(retryMs)
    }
  }

  async #saveReady(autosave: boolean): Promise<void> {
    const { collection, document, edits } = this.state
    const ready = Edits.readyOf(this.state, edits)
    if (ready.length === 0) return
    this.#update({
      edits: edits.map((edit) => (ready.includes(edit) ? { ...edit, sent: edit.value } : edit)),
    })
    try {
      if (document === undefined) return await this.#create(ready)
      const seen = { version: document.version, collectionVersion: collection.version }
      const payload = { ...Edits.payloadOf(this.state, ready), ...seen, autosave }
      const answer = await send(site.documents.save({ params: { id: document.id }, payload }))
      this.#acknowledge({ collection, document: answer }, ready)
    } catch (error) {
      if (!(await this.#getsPast(error, { collection, document }, ready))) throw error
      await this.#saveReady(autosave)
    }
  }

  /** The site may have tidied a value, such as a slug. What was typed since it was sent stays. */
  #acknowledge(saved: Edits.Saved, sent: ReadonlyArray<Edits.Edit>, edits = this.state.edits): void {
    const left = edits.flatMap((edit) => {
      const taken = sent.find(({ key }) => key === edit.key)
      if (taken === undefined) return [edit]
      return taken.value === edit.value ? [] : [{ ...edit, from: Edits.savedValue(saved, edit.key), sent: undefined }]
    })
    this.#takeIn(saved, left)
  }

  /** After a refusal, catches up with the site or sets the refused value aside. Says whether to send the rest. */
  async #getsPast(error: unknown, seen: Edits.Saved, sent: ReadonlyArray<Edits.Edit>): Promise<boolean> {
    if (!(error instanceof Conflict || error instanceof BadRequest)) return false
    this.#update({ edits: this.state.edits.map((edit) => ({ ...edit, sent: undefined })) })
    const now = await send(openDocument(seen.collection.id, seen.document?.id)).catch(() => seen)
    if (now.document?.version !== seen.document?.version || now.collection.version !== seen.collection.version) {
      this.#takeIn(now)
      return true
    }
    // With nothing changed by others, a conflict is over the address.
    const name = Predicate.isTagged(error, "BadRequest") ? error.field : "slug"
    const refused = sent.find(({ key }) => (Edits.fieldAt(seen, key)?.name ?? key) === name)
    if (refused === undefined) return false
    const isRefused = ({ key, value }: Edits.Edit) => key === refused.key && value === refused.value
    this.#update({
      edits: this.state.edits.map((edit) => (isRefused(edit) ? { ...edit, refusal: errorAt(error) } : edit)),
    })
    return true
  }
}

export const valueAt = (state: DraftState, key: Edits.Key): unknown =>
  (state.edits.find((edit) => edit.key === key) ?? { value: Edits.savedValue(state, key) }).value

export const problemAt = (state: DraftState, key: Edits.Key): string | undefined => {
  const edit = state.edits.find((candidate) => candidate.key === key)
  return edit && Edits.problemOf(state, edit)
}

export interface Editing {
  readonly draft: Draft
  readonly state: DraftState
  /** It is in the trash, or someone else's. */
  readonly readOnly: boolean
}

import type { EditorState } from "prosemirror-state"
import { useEffect, useEffectEvent, useId, useLayoutEffect, useRef, useState } from "react"
import { shortcutOf } from "../fields/formatNames.ts"
import { type Action, slashActions, type Tools } from "./actions.ts"
import { nodes } from "./markdown/schema.ts"

/** A slash that begins a word, and what has been typed after it. */
const slashAt = ({ selection: { $from, empty } }: EditorState) => {
  const { parent, nodeBefore, parentOffset } = $from
  if (!empty || parent.type !== nodes.paragraph || nodeBefore?.marks.some(({ type }) => type.spec.code))
    return undefined
  const before = parent.textBetween(Math.max(0, parentOffset - 30), parentOffset, null, "\n")
  const typed = /(?<=^|\s)\/((?:[\p{L}\p{N}]+ ?){0,2})$/u.exec(before)?.[1]
  return typed === undefined ? undefined : { typed, from: $from.pos - typed.length - 1 }
}

const matching = (typed: string): ReadonlyArray<Action> =>
  slashActions.filter(({ label, words }) =>
    ` ${label} ${words ?? ""} `.toLowerCase().includes(` ${typed.toLowerCase()}`),
  )

interface Props {
  readonly tools: Tools
  readonly state: EditorState
}

const Choices = ({
  tools,
  from,
  found,
  close,
}: {
  tools: Tools
  from: number
  found: ReadonlyArray<Action>
  close: () => void
}) => {
  const { view } = tools
  const id = useId()
  const list = useRef<HTMLDivElement>(null)
  const [index, setIndex] = useState(0)

  const choose = (action: Action) => {
    view.dispatch(view.state.tr.delete(from, view.state.selection.to))
    action.run(tools)
  }
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const move = (by: number) => () => setIndex((index + by + found.length) % found.length)
    const take = () => choose(found[index]!)
    const act = { ArrowDown: move(1), ArrowUp: move(-1), Enter: take, Tab: take, Escape: close }[event.key]
    if (act === undefined || event.isComposing || event.shiftKey) return
    event.preventDefault()
    event.stopImmediatePropagation()
    act()
  })
  useLayoutEffect(() => {
    view.dom.addEventListener("keydown", onKey, { capture: true })
    return () => view.dom.removeEventListener("keydown", onKey, { capture: true })
  }, [view])

  useLayoutEffect(() => {
    const menu = list.current!
    const [slash, frame] = [view.coordsAtPos(from), menu.parentElement!.getBoundingClientRect()]
    const opensUp = slash.bottom + menu.offsetHeight > visualViewport!.height && slash.top > menu.offsetHeight
    menu.style.top = `${(opensUp ? slash.top - menu.offsetHeight - 6 : slash.bottom + 6) - frame.top}px`
    menu.style.left = `${Math.max(0, Math.min(slash.left - frame.left, frame.width - menu.offsetWidth))}px`
  }, [view, from])

  // The focus stays in the text, so a screen reader is told from there which choice is the present one.
  useEffect(() => {
    const attributes = { "aria-autocomplete": "list", "aria-controls": id, "aria-activedescendant": `${id}-${index}` }
    for (const [name, value] of Object.entries(attributes)) view.dom.setAttribute(name, value)
    list.current!.children[index]!.scrollIntoView({ block: "nearest" })
    return () => Object.keys(attributes).forEach((name) => view.dom.removeAttribute(name))
  }, [view, id, index])

  return (
    <div
      ref={list}
      id={id}
      className="rich-slash"
      role="listbox"
      aria-label="Blocks"
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
    >
      {found.map((action, at) => (
        <div
          key={action.label}
          id={`${id}-${at}`}
          role="option"
          aria-selected={at === index}
          onClick={() => choose(action)}
          onMouseMove={() => setIndex(at)}
        >
          <action.icon />
          {action.label}
          {action.key && <kbd aria-hidden>{shortcutOf(action.key)}</kbd>}
        </div>
      ))}
    </div>
  )
}

/** It opens when a slash is typed, and not when the cursor comes to one that was there. */
export const SlashMenu = ({ tools, state }: Props) => {
  const slash = slashAt(state)
  const [seen, setSeen] = useState({ state, from: slash?.from, open: false })
  if (seen.state !== state) {
    const grew = state.doc.content.size > seen.state.doc.content.size
    const open = slash !== undefined && (seen.from === undefined ? grew : seen.open)
    setSeen({ state, from: slash?.from, open })
  }
  const found = slash && seen.open ? matching(slash.typed) : []
  if (found.length === 0) return null
  return (
    <Choices
      key={slash!.typed}
      {...{ tools, found }}
      from={slash!.from}
      close={() => setSeen({ ...seen, open: false })}
    />
  )
}

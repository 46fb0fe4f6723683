import { ActionIcon, Tooltip } from "@mantine/core"
import type { LucideIcon } from "lucide-react"
import { type ReactNode, useLayoutEffect, useRef } from "react"
import { shortcutOf } from "./formatNames.ts"

const controlsOf = (toolbar: Element) => [...toolbar.querySelectorAll<HTMLElement>("button, a[href], select")]

/** Goes to the toolbar nearest before the text. */
export const focusToolbar = (text: Element): boolean => {
  const toolbars = text.closest(".markdown")!.querySelectorAll(".toolbar")
  controlsOf([...toolbars].at(-1)!)
    .find(({ tabIndex }) => tabIndex === 0)
    ?.focus()
  return true
}

interface Props {
  readonly label: string
  readonly className?: string
  readonly onEscape: () => void
  readonly children: ReactNode
}

/** One stop for Tab, with the arrows to move within it. A click leaves the focus, and a phone's keyboard, in the text. */
export const Toolbar = ({ label, className = "", onEscape, children }: Props) => {
  const toolbar = useRef<HTMLDivElement>(null)
  const stop = useRef<Element>(null)
  const markStop = (within: Element) => {
    const controls = controlsOf(within)
    const index = Math.max(0, controls.indexOf(stop.current as HTMLElement))
    for (const [at, control] of controls.entries()) {
      if (control.tabIndex !== (at === index ? 0 : -1)) control.tabIndex = at === index ? 0 : -1
    }
  }
  useLayoutEffect(() => markStop(toolbar.current!))
  return (
    <div
      ref={toolbar}
      className={`toolbar ${className}`}
      role="toolbar"
      aria-label={label}
      onMouseDown={(event) => (event.target as Element).closest("select") || event.preventDefault()}
      onFocus={({ target, currentTarget }) =>
        currentTarget.contains(target) && ((stop.current = target), markStop(currentTarget))
      }
      onKeyDown={(event) => {
        const controls = controlsOf(event.currentTarget)
        const at = controls.indexOf(event.target as HTMLElement)
        if (at === -1) return
        if (event.key === "Escape") onEscape()
        const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % controls.length, Home: 0, End: -1 }[event.key]
        if (next === undefined || controls.length === 1) return
        event.preventDefault()
        controls.at(next)!.focus()
      }}
    >
      {children}
    </div>
  )
}

interface ToolProps {
  readonly label: string
  readonly icon: LucideIcon
  readonly shortcut?: string | undefined
  readonly pressed?: boolean | undefined
  readonly harmful?: boolean
  readonly onClick: () => unknown
}

export const Tool = ({ label, icon: Icon, shortcut, pressed, harmful, onClick }: ToolProps) => (
  <Tooltip label={shortcut ? `${label} (${shortcutOf(shortcut)})` : label}>
    <ActionIcon aria-label={label} aria-pressed={pressed} color={harmful ? "red" : "gray"} onClick={onClick}>
      <Icon />
    </ActionIcon>
  </Tooltip>
)

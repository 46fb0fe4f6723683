import { Component, type ReactNode } from "react"
import { changesBetween, offsetAfter } from "../../../../src/lib/site/values/TextChanges.ts"

interface Props {
  /** Another value of this means that text has changed which was not typed here. */
  readonly through: unknown
  readonly children: ReactNode
}

/** A browser puts the cursor at the end of a text box whose value is set. Only a class can look before React sets it. */
export class KeepingCursor extends Component<Props> {
  override getSnapshotBeforeUpdate(previous: Props): (() => void) | null {
    const box = document.activeElement
    const isTextBox = box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement
    if (previous.through === this.props.through || !isTextBox) return null
    const { value, selectionStart: start, selectionEnd: end, selectionDirection: direction } = box
    return () => {
      if (start === null || end === null || box.value === value) return
      const changes = changesBetween(value, box.value)
      box.setSelectionRange(offsetAfter(changes, start), offsetAfter(changes, end), direction ?? undefined)
    }
  }

  override componentDidUpdate(_props: Props, _state: unknown, restore: (() => void) | null): void {
    restore?.()
  }

  override render(): ReactNode {
    return this.props.children
  }
}

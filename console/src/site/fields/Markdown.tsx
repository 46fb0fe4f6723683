import type { EditorState } from "@codemirror/state"
import { Button, Input, Text } from "@mantine/core"
import { useDebouncedValue, useLocalStorage } from "@mantine/hooks"
import { FileCode } from "lucide-react"
import { lazy, Suspense, useMemo, useRef, useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { useUpload } from "../media/upload.ts"
import type { RichDocument } from "../richText/RichDocument.ts"
import { RichText } from "../richText/RichText.tsx"
import { type Control, textOf, wrapperOf } from "./Control.ts"

const MarkdownSource = lazy(() => import("./MarkdownSource.tsx"))

/** Counting reads the whole text, so it waits for a pause in the typing. */
const WordCount = ({ text }: { text: string }) => {
  const [settled] = useDebouncedValue(text, 300)
  return useMemo(() => counted(settled.match(/[\p{L}\p{N}]\S*/gu)?.length ?? 0, "word"), [settled])
}

export const Markdown = (control: Control) => {
  const { field, readOnly } = control
  const text = textOf(control.value)
  const { upload, progress } = useUpload()
  const [prefersSource, preferSource] = useLocalStorage({
    key: "pawl-markdown-source",
    defaultValue: false,
    getInitialValueInEffect: false,
  })
  // Another field or tab may be in the middle of something, so the choice reaches it only when it is next opened.
  const [wantsSource, setWantsSource] = useState(prefersSource)
  const [overLimit, setOverLimit] = useState<string>()
  const place = useRef<number>(undefined)
  const [earlierRich, earlierSource] = [useRef<RichDocument>(undefined), useRef<EditorState>(undefined)]
  const inSource = wantsSource || overLimit !== undefined

  // Each mode has its own toolbar, so the button that was pressed is made anew, and must take the focus back.
  const switched = useRef(false)
  const takeFocus = (button: HTMLElement | null) => {
    if (button === null || !switched.current) return
    switched.current = false
    button.focus({ preventScroll: true })
  }
  const switcher = (
    <Button
      ref={takeFocus}
      className="markdown-switch"
      size="compact-sm"
      variant="subtle"
      color="gray"
      aria-label="Markdown"
      aria-pressed={inSource}
      leftSection={<FileCode />}
      disabled={progress !== undefined}
      onClick={() => {
        switched.current = true
        setOverLimit(undefined)
        setWantsSource(!inSource)
        preferSource(!inSource)
      }}
    >
      Markdown
    </Button>
  )
  const mode = {
    label: field.label,
    text,
    readOnly,
    upload,
    place,
    switcher,
    onChange: (next: string) => control.onChange(next || null),
  }
  return (
    <Input.Wrapper {...wrapperOf(control)} labelElement="div">
      <div className="markdown">
        <Suspense fallback={<div className="markdown-loading" aria-busy />}>
          {inSource ? (
            <MarkdownSource {...mode} earlier={earlierSource} />
          ) : (
            <RichText {...mode} earlier={earlierRich} onOverLimit={setOverLimit} />
          )}
        </Suspense>
        <Text className="markdown-foot" size="xs" c="dimmed">
          <span role="status">{progress ?? (overLimit && `This text ${overLimit}, so it is shown as Markdown.`)}</span>
          <span>
            <WordCount text={text} />
          </span>
        </Text>
      </div>
    </Input.Wrapper>
  )
}

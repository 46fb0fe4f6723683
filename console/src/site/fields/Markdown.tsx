import { ActionIcon, Input, Text, Tooltip } from "@mantine/core"
import { useDebouncedValue, useDisclosure } from "@mantine/hooks"
import { ImagePlus } from "lucide-react"
import { useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { MediaPicker } from "../media/MediaGrid.tsx"
import { useUpload } from "../media/upload.ts"
import { type Control, textOf, wrapperOf } from "./Control.ts"
import { formats, markdownOf } from "./formatting.ts"
import { markdownView } from "./markdownView.ts"

const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl"
const shortcut = (key: string) =>
  key
    .replace("Mod", modifier)
    .replaceAll("-", "+")
    .replace(/.$/, (last) => last.toUpperCase())

/** Counting reads the whole text, so it waits for a pause in the typing. */
const WordCount = ({ text }: { text: string }) => {
  const [settled] = useDebouncedValue(text, 300)
  return useMemo(() => counted(settled.match(/[\p{L}\p{N}]\S*/gu)?.length ?? 0, "word"), [settled])
}

export const Markdown = (control: Control) => {
  const { field, readOnly } = control
  const text = textOf(control.value)
  const parent = useRef<HTMLDivElement>(null)
  const editor = useRef<ReturnType<typeof markdownView>>(undefined)
  const [picking, { open, close }] = useDisclosure()
  const { upload, progress } = useUpload()
  const [stop, setStop] = useState(0)

  const onChange = useEffectEvent((next: string) => control.onChange(next || null))
  const presentText = useEffectEvent(() => text)
  const uploadAsMarkdown = useEffectEvent(async (files: ReadonlyArray<File>) =>
    (await upload(files)).map(markdownOf).join("\n\n"),
  )
  useLayoutEffect(() => {
    const options = { parent: parent.current!, label: field.label, text: presentText(), readOnly }
    const made = markdownView({ ...options, onChange, upload: uploadAsMarkdown })
    editor.current = made
    return () => made.view.destroy()
  }, [field.label, readOnly])
  useLayoutEffect(() => editor.current?.show(text), [text])

  const buttons = [
    ...formats.map(({ label, icon, key, run }) => ({
      label,
      icon,
      hint: `${label} (${shortcut(key)})`,
      press: () => editor.current && run(editor.current.view) && editor.current.view.focus(),
    })),
    { label: "Insert a picture or file", icon: ImagePlus, hint: "Insert a picture or file", press: open },
  ]
  return (
    <Input.Wrapper {...wrapperOf(control)} labelElement="div">
      <div className="field-box markdown">
        <div
          className="markdown-bar"
          role="toolbar"
          aria-label={`Formatting of ${field.label}`}
          hidden={readOnly}
          onKeyDown={({ key, currentTarget }) => {
            const step = { ArrowLeft: -1, ArrowRight: 1 }[key]
            if (step) currentTarget.querySelectorAll("button")[(stop + step + buttons.length) % buttons.length]?.focus()
          }}
        >
          {buttons.map(({ label, icon: Icon, hint, press }, index) => (
            <Tooltip key={label} label={hint}>
              <ActionIcon
                aria-label={label}
                tabIndex={index === stop ? 0 : -1}
                onFocus={() => setStop(index)}
                onClick={press}
              >
                <Icon />
              </ActionIcon>
            </Tooltip>
          ))}
          <Text size="xs" c="dimmed" ml="auto" px={6} visibleFrom={progress ? undefined : "xs"}>
            {progress ?? <WordCount text={text} />}
          </Text>
        </div>
        <div ref={parent} />
      </div>
      <MediaPicker
        opened={picking}
        onClose={close}
        onPick={(media) => editor.current?.view.dispatch(editor.current.view.state.replaceSelection(markdownOf(media)))}
      />
    </Input.Wrapper>
  )
}

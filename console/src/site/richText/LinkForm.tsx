import { Combobox, Text, TextInput, useCombobox } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import { keepPreviousData } from "@tanstack/react-query"
import type { EditorView } from "prosemirror-view"
import { useEffect, useState } from "react"
import { limits } from "../../../../src/services/site/model/Limits.ts"
import { closeDialog, openDialog } from "../../shell/Dialog.tsx"
import { useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { EditorForm, finish } from "./EditorForm.tsx"
import { addressOf, linkAt, mayLink, removeLink, setLink } from "./links.ts"

const LinkForm = ({ view, present }: { view: EditorView; present: string | undefined }) => {
  const [typed, setTyped] = useState(present ?? "")
  const [error, setError] = useState<string>()
  const combobox = useCombobox({ defaultOpened: true })
  const [search] = useDebouncedValue(typed.trim().slice(0, limits.queryLength), 150)
  const isSearch = !/^(?:[/#]|\w+:\/\/|mailto:)/.test(typed)
  const query = { search, limit: 6 }
  const found = useRead(["choices", query], site.documents.list({ query }), {
    enabled: isSearch,
    placeholderData: keepPreviousData,
  })
  const documents = isSearch ? (found.data?.documents ?? []) : []

  // Enter then takes the best match, but never one that was found for fewer letters.
  const isAnswered =
    search !== "" && search === typed.trim() && found.isSuccess && !found.isPlaceholderData && !addressOf(typed)
  const { selectFirstOption } = combobox
  useEffect(() => {
    if (isAnswered) selectFirstOption()
  }, [isAnswered, selectFirstOption])

  const submit = () => {
    const href = typed === present ? present : addressOf(typed)
    if (href) finish(view, setLink(href, typed.trim()))
    else if (typed.trim() === "") finish(view, removeLink)
    else setError("Choose a document from the list, or give an address such as example.com/page.")
  }
  const choose = (id: string) => {
    const { liveUrl, url, title } = documents.find((document) => document.id === id)!
    finish(view, setLink(liveUrl ?? url, title || url))
  }
  return (
    <EditorForm label="Set link" onSubmit={submit}>
      <Combobox store={combobox} onOptionSubmit={choose}>
        <Combobox.EventsTarget withExpandedAttribute>
          <TextInput
            data-autofocus
            role="combobox"
            label="Address, or the title of a document"
            placeholder="Paste an address, or search this site"
            autoCapitalize="none"
            {...{ value: typed, error }}
            onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && closeDialog()}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => (setTyped(target.value), setError(undefined), combobox.resetSelectedOption())}
          />
        </Combobox.EventsTarget>
        <Combobox.Options className="rich-documents" aria-label="Documents">
          {documents.map(({ id, title, url, liveUrl }) => (
            <Combobox.Option key={id} value={id}>
              <Text size="sm" truncate>
                {title || "Untitled"}
              </Text>
              <Text size="xs" c="dimmed" truncate>
                {liveUrl ?? `${url} · not live yet`}
              </Text>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox>
    </EditorForm>
  )
}

export const askForLink = (view: EditorView): void => {
  if (mayLink(view.state)) openDialog("Link", <LinkForm view={view} present={linkAt(view.state)?.mark.attrs.href} />)
}

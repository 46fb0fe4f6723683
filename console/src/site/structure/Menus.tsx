import { Button, Group, Stack, Text, TextInput } from "@mantine/core"
import * as Effect from "effect/Effect"
import { IndentDecrease, IndentIncrease, Plus } from "lucide-react"
import { memo, useState } from "react"
import type { MenuDetail } from "../../../../src/services/site/api/NavigationApi.ts"
import type { Menu } from "../../../../src/services/site/model/Navigation.ts"
import { Form } from "../../shell/Form.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { inWords } from "../../shell/words.ts"
import { site } from "../api.ts"
import { IconButton, RowButtons } from "../RowButtons.tsx"
import { SaveBar } from "../SaveBar.tsx"
import { type Rows, useGradually, useRows } from "../useRows.ts"

type Detail = typeof MenuDetail.Type

/** Those that themes show are offered even before they exist. */
const places: Record<string, string> = { main: "At the top of every page.", footer: "At the foot of every page." }

interface ItemProps {
  readonly item: Menu["items"][number]
  readonly index: number
  readonly deepest: number
  readonly rows: Rows<Menu["items"][number]>
}

const Item = memo(({ item, index, deepest, rows }: ItemProps) => {
  const { depth = 0 } = item
  const set = (changes: Partial<typeof item>) => rows.replace(index, { ...item, ...changes })
  const name = `link ${index + 1}`
  return (
    <Group gap={6} pl={Math.min(depth, 5) * 24} justify="flex-end">
      <TextInput
        flex="1 1 7rem"
        aria-label={`Label of ${name}`}
        placeholder="Label"
        required
        value={item.label}
        onChange={({ target }) => set({ label: target.value })}
      />
      <TextInput
        flex="1.5 1 8rem"
        aria-label={`Address of ${name}`}
        placeholder="/about"
        required
        value={item.url}
        onChange={({ target }) => set({ url: target.value.trim() })}
      />
      <Group gap={0} wrap="nowrap">
        <IconButton
          label={`Outdent ${name}`}
          icon={IndentDecrease}
          disabled={depth === 0}
          onClick={() => set({ depth: depth - 1 })}
        />
        <IconButton
          label={`Indent ${name}`}
          icon={IndentIncrease}
          disabled={depth >= deepest}
          onClick={() => set({ depth: depth + 1 })}
        />
        <RowButtons rows={rows.positions} onChange={rows.arrange} {...{ name, index }} />
      </Group>
    </Group>
  )
})

const Items = ({ items, onChange }: { items: Menu["items"]; onChange: (items: Menu["items"]) => void }) => {
  const rows = useRows(items, onChange)
  const drawn = useGradually(items)
  return (
    <Stack gap="sm">
      {items.length === 0 && (
        <Text size="sm" c="dimmed">
          No links yet.
        </Text>
      )}
      {drawn.map((item, index) => (
        <Item key={index} {...{ item, index, rows }} deepest={index === 0 ? 0 : (items[index - 1]?.depth ?? 0) + 1} />
      ))}
      <Button
        size="xs"
        variant="default"
        leftSection={<Plus />}
        style={{ alignSelf: "start" }}
        onClick={() => onChange([...items, { label: "", url: "" }])}
      >
        Add a link
      </Button>
    </Stack>
  )
}

const MenuForms = ({ menus }: { menus: ReadonlyArray<Detail> }) => {
  const [edited, setEdited] = useState<Record<string, Detail>>({})
  const saveMenu = ({ id, ...payload }: Detail) =>
    Effect.map(site.navigation.saveMenu({ params: { id }, payload }), (saved) =>
      setEdited((all) => ({ ...all, [id]: saved })),
    )
  const save = useAction(() => Effect.forEach(Object.values(edited), saveMenu), {
    inline: true,
    done: "The menus are saved.",
    onSuccess: () => setEdited({}),
  })
  return (
    <Form onSubmit={() => save.mutate()}>
      {Array.from(new Set([...Object.keys(places), ...menus.map(({ id }) => id)]), (id) => {
        const menu = edited[id] ?? menus.find((saved) => saved.id === id) ?? { id, version: 0, items: [] }
        return (
          <Section key={id} title={inWords(id)} description={places[id]}>
            <Items items={menu.items} onChange={(items) => setEdited({ ...edited, [id]: { ...menu, items } })} />
          </Section>
        )
      })}
      <SaveBar changed={Object.keys(edited).length > 0} action={save} onDiscard={() => setEdited({})} />
    </Form>
  )
}

export default function Menus() {
  return (
    <Page
      narrow
      title="Menus"
      description="Visitors see a change as soon as it is saved. A link to a page that is not live is left out until it is."
    >
      <Loaded query={useRead(["menus"], site.navigation.menus())}>{({ menus }) => <MenuForms menus={menus} />}</Loaded>
    </Page>
  )
}

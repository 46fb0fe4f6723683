import { Button, Group, Input, Menu, Paper, Stack, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import { Plus } from "lucide-react"
import { type ComponentType, memo, useState } from "react"
import type { Block } from "../../../../src/lib/site/fields/blocks.ts"
import type { BlockDefinition } from "../../../../src/services/site/model/Blocks.ts"
import { confirm } from "../../shell/confirm.tsx"
import { useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { RowButtons } from "../RowButtons.tsx"
import { type Rows, useGradually, useRows } from "../useRows.ts"
import { type Control, wrapperOf } from "./Control.ts"

/** `Field` is handed in, since a block's fields may be of any type, blocks too. */
type Props = Control & { readonly Field: ComponentType<Control> }

interface FormProps extends Pick<Props, "Field" | "readOnly"> {
  readonly block: Block
  readonly definition: BlockDefinition | undefined
  readonly onChange: (data: unknown) => void
}

const BlockForm = ({ block, definition, Field, readOnly, onChange }: FormProps) => {
  if (definition === undefined) {
    const field = { name: "data", label: "Its data, which is kept as it is", type: "json", required: false } as const
    return <Field field={field} value={block.data} readOnly onChange={() => {}} />
  }
  return definition.fields.map((field) => {
    const { [field.name]: value = null, ...others } = block.data
    const set = (next: unknown) => onChange(next === null ? others : { ...block.data, [field.name]: next })
    return <Field key={field.name} {...{ field, value, readOnly }} onChange={set} />
  })
}

const confirmRemoval = (label: string) => (remove: () => void) =>
  confirm({
    title: `Remove this “${label}” block?`,
    consequence: "What it holds leaves the draft. Earlier versions keep theirs.",
    label: "Remove block",
    action: Effect.sync(remove),
  })

interface CardProps extends Omit<FormProps, "onChange"> {
  readonly index: number
  readonly rows: Rows<Block>
  readonly moves: number
}

const BlockCard = memo(({ block, definition, index, rows, moves, Field, readOnly }: CardProps) => {
  const label = definition?.label ?? `${block.type} (not installed)`
  const onChange = (data: unknown) => rows.replace(index, { ...block, data } as Block)
  return (
    <Paper className="field-block" role="group" aria-label={`Block ${index + 1}`}>
      <Group justify="space-between" mih={28}>
        <Text size="xs" c="dimmed" fw={550}>
          {index + 1} · {label}
        </Text>
        {!readOnly && (
          <RowButtons
            name={`block ${index + 1}`}
            rows={rows.positions}
            index={index}
            onChange={rows.arrange}
            beforeRemove={Object.keys(block.data).length > 0 ? confirmRemoval(label) : undefined}
          />
        )}
      </Group>
      <BlockForm key={moves} {...{ block, definition, Field, readOnly, onChange }} />
    </Paper>
  )
})

export const Blocks = ({ Field, ...control }: Props) => {
  const { readOnly } = control
  const blocks: ReadonlyArray<Block> = Array.isArray(control.value) ? control.value : []
  // Blocks have no ids. Their forms are made anew after a move, so that undo in one never brings another's text.
  const [moves, setMoves] = useState(0)
  const rows = useRows(blocks, control.onChange, (next) => {
    setMoves(moves + 1)
    control.onChange(next.length === 0 ? null : next)
  })
  const query = useRead(["blocks"], site.blocks.list())
  const shown = useGradually(query.data ? blocks : [])
  return (
    <Input.Wrapper {...wrapperOf(control)} labelElement="div">
      <Loaded query={query}>
        {({ blocks: definitions }) => (
          <Stack gap="sm">
            {shown.map((block, index) => (
              <BlockCard
                key={index}
                definition={definitions.find(({ type }) => type === block.type)}
                {...{ block, index, rows, moves, Field, readOnly }}
              />
            ))}
            {!readOnly && (
              <Menu position="bottom-start">
                <Menu.Target>
                  <Button size="xs" variant="default" leftSection={<Plus />} style={{ alignSelf: "start" }}>
                    Add a block
                  </Button>
                </Menu.Target>
                <Menu.Dropdown>
                  {definitions.map(({ type, label }) => (
                    <Menu.Item key={type} onClick={() => control.onChange([...blocks, { type, data: {} }])}>
                      {label}
                    </Menu.Item>
                  ))}
                </Menu.Dropdown>
              </Menu>
            )}
          </Stack>
        )}
      </Loaded>
    </Input.Wrapper>
  )
}

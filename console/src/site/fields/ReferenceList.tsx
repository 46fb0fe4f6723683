import { Box, Group, Input, Stack } from "@mantine/core"
import { RowButtons } from "../RowButtons.tsx"
import { type Control, textOf, wrapperOf } from "./Control.ts"
import { DocumentSelect } from "./DocumentSelect.tsx"

/** Documents in an order. Choosing one in the last box adds it. */
export const ReferenceList = (control: Control) => {
  const { field, readOnly } = control
  const ids = Array.isArray(control.value) ? control.value.map(textOf) : []
  const onChange = (next: ReadonlyArray<string>) => control.onChange(next.length === 0 ? null : [...new Set(next)])
  const shared = { collection: field.collection, error: undefined, readOnly }
  return (
    <Input.Wrapper {...wrapperOf(control)} labelElement="div">
      <Stack gap={6}>
        {ids.map((id, index) => (
          <Group key={id} gap="xs" wrap="nowrap">
            <Box flex={1} miw={0}>
              <DocumentSelect
                {...shared}
                aria-label={`${field.label}, item ${index + 1}`}
                value={id}
                onChange={(other) => onChange(other === null ? ids.toSpliced(index, 1) : ids.with(index, other))}
              />
            </Box>
            {!readOnly && <RowButtons name={`item ${index + 1}`} rows={ids} {...{ index, onChange }} />}
          </Group>
        ))}
        {!readOnly && (
          <DocumentSelect
            {...shared}
            key={ids.length}
            aria-label={`Add to ${field.label}`}
            value={null}
            onChange={(id) => id !== null && onChange([...ids, id])}
          />
        )}
      </Stack>
    </Input.Wrapper>
  )
}

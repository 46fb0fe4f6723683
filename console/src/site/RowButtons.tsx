import { ActionIcon, Group, Tooltip } from "@mantine/core"
import { ArrowDown, ArrowUp, type LucideIcon, X } from "lucide-react"

interface IconButtonProps {
  readonly label: string
  readonly icon: LucideIcon
  readonly disabled?: boolean
  readonly onClick: () => unknown
}

export const IconButton = ({ label, icon: Icon, disabled, onClick }: IconButtonProps) => (
  <Tooltip label={label}>
    <ActionIcon aria-label={label} disabled={disabled} bg={disabled ? "none" : undefined} onClick={onClick}>
      <Icon />
    </ActionIcon>
  </Tooltip>
)

interface Props<Row> {
  /** Of this row, for those who cannot see which it is. */
  readonly name: string
  readonly rows: ReadonlyArray<Row>
  readonly index: number
  readonly onChange: (rows: ReadonlyArray<Row>) => void
  /** Gets the removal, to carry out once the person has agreed. */
  readonly beforeRemove?: (remove: () => void) => void
}

/** Moves a row of a list up or down, or removes it. */
export const RowButtons = <Row,>({ name, rows, index, onChange, beforeRemove = (remove) => remove() }: Props<Row>) => {
  const without = rows.toSpliced(index, 1)
  const move = (by: number) => onChange(without.toSpliced(index + by, 0, rows[index]!))
  return (
    <Group gap={0} wrap="nowrap">
      <IconButton label={`Move ${name} up`} icon={ArrowUp} disabled={index === 0} onClick={() => move(-1)} />
      <IconButton
        label={`Move ${name} down`}
        icon={ArrowDown}
        disabled={index === without.length}
        onClick={() => move(1)}
      />
      <IconButton label={`Remove ${name}`} icon={X} onClick={() => beforeRemove(() => onChange(without))} />
    </Group>
  )
}

import type { BlockField } from "../../../../src/services/site/model/Blocks.ts"
import { asAdvice } from "../../shell/failures.ts"

/** A block's data is not checked against its definition, so a control takes any value. Null is empty. */
export interface Control {
  readonly field: BlockField
  readonly value: unknown
  readonly error?: string | undefined
  readonly readOnly: boolean
  readonly onChange: (value: unknown) => void
}

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "")

/** What every Mantine input takes. A draft may leave a required field empty, so that is only said, not enforced. */
export const wrapperOf = ({ field, error }: Control) => ({
  label: field.label,
  withAsterisk: field.required,
  error: error && asAdvice(error),
})

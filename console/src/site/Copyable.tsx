import { ActionIcon, CopyButton, TextInput } from "@mantine/core"
import { Check, Copy } from "lucide-react"

export const Copyable = ({ label, value, description }: { label: string; value: string; description?: string }) => (
  <TextInput
    {...{ label, value, description }}
    readOnly
    onFocus={(event) => event.target.select()}
    rightSection={
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <ActionIcon aria-label={copied ? "Copied" : "Copy"} onClick={copy}>
            {copied ? <Check /> : <Copy />}
          </ActionIcon>
        )}
      </CopyButton>
    }
  />
)

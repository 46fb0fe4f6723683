import { Code } from "@mantine/core"

/** What a failed run answered or threw. */
export const Output = ({ text }: { text: string }) => (
  <Code block className="output" tabIndex={0} translate="no">
    {text}
  </Code>
)

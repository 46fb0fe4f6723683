import { Button } from "@mantine/core"
import { Link2 } from "lucide-react"

interface Props {
  readonly create: { readonly isPending: boolean; mutate(): void }
  /** Undefined while there is no link. */
  readonly onRevokeAll: (() => void) | undefined
}

export const PreviewLinkButtons = ({ create, onRevokeAll }: Props) => (
  <>
    <Button
      size="xs"
      variant="default"
      leftSection={<Link2 />}
      loading={create.isPending}
      onClick={() => create.mutate()}
    >
      New preview link
    </Button>
    {onRevokeAll && (
      <Button size="xs" variant="subtle" color="gray" onClick={onRevokeAll}>
        Revoke all
      </Button>
    )}
  </>
)

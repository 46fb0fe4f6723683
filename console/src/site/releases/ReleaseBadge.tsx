import { useNames } from "../api.ts"
import { formatTime } from "../../shell/Time.tsx"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { ReleaseSummary } from "../../../../src/services/site/api/ReleasesApi.ts"
import { Badge } from "@mantine/core"

const lookOf = ({ status, holdReason, undone }: ReleaseSummary): readonly [label: string, color: string] => {
  if (status === "published") return ["Live", "pine"]
  if (holdReason !== null) return ["Held", "yellow"]
  return status === "scheduled" ? ["Scheduled", "blue"] : [undone ? "Undone" : "Open", "gray"]
}

export const ReleaseBadge = ({ release }: { release: ReleaseSummary }) => {
  const [label, color] = lookOf(release)
  return (
    <Badge color={color} miw="max-content">
      {label}
    </Badge>
  )
}

/** Its size, who made it, and when it goes or went live. */
export const ReleaseFacts = ({
  release: { size, owner, token, scheduledAt, published },
}: {
  release: ReleaseSummary
}) => {
  const nameOf = useNames()
  const when = published
    ? ` · live since ${formatTime(published.at)}`
    : scheduledAt === null
      ? ""
      : ` · due ${formatTime(scheduledAt)}`
  return `${counted(size, "change")} · made by ${nameOf(owner, token)}${when}`
}

import { Anchor, List } from "@mantine/core"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { formatTime } from "../../shell/Time.tsx"
import { site } from "../api.ts"

const shown = 10

/** The schedules that a person or a token has set. `fate` says what is about to happen to them. */
export const TheirSchedules = ({ by, fate }: { by: string; fate: string }) => {
  const { data, error } = useRead(["schedules", by], site.publishing.schedules({ query: { by, held: false } }))
  if (data === undefined || data.count === 0) return <Failure error={error} />
  return (
    <>
      <span>{fate}</span>
      <List size="sm" spacing={4} aria-label="Schedules">
        {data.schedules.slice(0, shown).map(({ type, id, title, at }) => (
          <List.Item key={id}>
            <Anchor href={`#/${type}s/${id}`} target="_blank" inherit underline="always">
              {title || "Untitled"}
            </Anchor>
            , due {formatTime(at)}
          </List.Item>
        ))}
        {data.count > shown && <List.Item>{counted(data.count - shown, "other")}</List.Item>}
      </List>
    </>
  )
}

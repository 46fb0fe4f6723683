import { Checkbox, Stack } from "@mantine/core"
import {
  capabilities,
  describeHost,
  type Manifest,
  type Permissions,
} from "../../../../src/services/site/packages/Manifest.ts"
import { inWords } from "../../shell/words.ts"

interface Props {
  readonly asked: Permissions
  readonly granted: Permissions
  readonly onChange: (granted: Permissions) => void
}

const toggled = <A,>(list: ReadonlyArray<A>, item: A): Array<A> =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item]

/** Each thing that a plugin asks for is granted by itself. */
export const Grants = ({ asked, granted, onChange }: Props) =>
  asked.capabilities.length + asked.hosts.length > 0 && (
    <Stack component="fieldset" gap="xs" m={0} p={0} bd={0}>
      <legend style={{ fontWeight: 550, padding: 0, marginBottom: 8 }}>Allow it to</legend>
      {asked.capabilities.map((capability) => (
        <Checkbox
          key={capability}
          label={capabilities[capability]}
          checked={granted.capabilities.includes(capability)}
          onChange={() => onChange({ ...granted, capabilities: toggled(granted.capabilities, capability) })}
        />
      ))}
      {asked.hosts.map((host) => (
        <Checkbox
          key={host}
          label={describeHost(host)}
          checked={granted.hosts.includes(host)}
          onChange={() => onChange({ ...granted, hosts: toggled(granted.hosts, host) })}
        />
      ))}
    </Stack>
  )

/** What its code runs on. Undefined if it has none. */
export const eventsInWords = ({ main, events }: Manifest): string | undefined =>
  main && inWords(events.join(", ").replaceAll(".", " "))

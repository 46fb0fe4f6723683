import { NativeSelect, type NativeSelectProps } from "@mantine/core"
import { useRead } from "../../../shell/requests.ts"
import { site } from "../../api.ts"

/** Its value is an actor's id, or empty for everyone. */
export const PersonSelect = (props: NativeSelectProps) => {
  const { data } = useRead(["names"], site.people.names())
  const people = Object.entries(data?.names ?? {}).map(([value, label]) => ({ value, label }))
  return <NativeSelect data={[{ value: "", label: "Everyone" }, ...people]} {...props} />
}

import { Anchor, Text } from "@mantine/core"
import type { DocumentDetail } from "../../../../src/services/site/api/DocumentsApi.ts"
import { useAction } from "../../shell/requests.ts"
import { site, useCan } from "../api.ts"
import type { Editing } from "./Draft.ts"

/** Gives the draft the address "/", or its collection's again. Like any edit, that waits for a publish. */
export const HomePage = ({
  draft,
  readOnly,
  document: { id, url, liveUrl },
}: Editing & { document: DocumentDetail }) => {
  const isHome = url === "/"
  const move = useAction(() =>
    draft.asShown(({ version }) =>
      site.documents.save({ params: { id }, payload: { path: isHome ? null : "/", version } }),
    ),
  )
  const mayMove = useCan()("organize") && !readOnly
  return (
    <Text size="xs" c="dimmed">
      {isHome && (liveUrl === "/" ? "This is the home page. " : "Once published, this is the home page. ")}
      {mayMove && (
        <Anchor
          component="button"
          type="button"
          inherit
          underline="always"
          disabled={move.isPending}
          onClick={() => move.mutate()}
        >
          {isHome ? "Make it an ordinary page" : "Make this the home page"}
        </Anchor>
      )}
    </Text>
  )
}

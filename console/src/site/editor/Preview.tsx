import { Box } from "@mantine/core"
import { useDebouncedValue, useWindowEvent } from "@mantine/hooks"
import { keepPreviousData } from "@tanstack/react-query"
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react"
import { useRead } from "../../shell/requests.ts"
import { Failure, Loading } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { inertHtml, inertPage } from "../inertPage.ts"
import type { DraftState } from "./Draft.ts"
import { isOrphan, payloadOf, problemOf } from "./edits.ts"

const Frame = ({ html }: { html: string }) => {
  const frame = useRef<HTMLIFrameElement>(null)
  const [first] = useState(() => inertHtml(html))
  // Only the body is replaced, so that styles stay loaded and the page neither flashes nor jumps.
  const show = () => frame.current?.contentDocument?.body?.replaceChildren(...inertPage(html).body.childNodes)
  const onChange = useEffectEvent(show)
  useEffect(() => onChange(), [html])
  useWindowEvent("scroll", () => {
    const [outer, inner] = [document.scrollingElement, frame.current?.contentDocument?.scrollingElement]
    if (!outer || !inner) return
    inner.scrollTop =
      ((inner.scrollHeight - inner.clientHeight) * outer.scrollTop) / (outer.scrollHeight - outer.clientHeight)
  })
  return (
    <iframe
      ref={frame}
      title="The page as visitors would see it"
      sandbox="allow-same-origin allow-popups allow-popups-to-escape-sandbox"
      srcDoc={first}
      onLoad={show}
    />
  )
}

/** What is on screen, saved or not, rendered by the site in its theme. */
export const Preview = ({ state }: { state: DraftState }) => {
  const [shown] = useDebouncedValue(state, 200)
  const payload = useMemo(() => {
    const edits = shown.edits.filter((edit) => !isOrphan(shown, edit) && !problemOf(shown, edit))
    return {
      ...payloadOf(shown, edits),
      ...(shown.document ? { id: shown.document.id } : { collection: shown.collection.id }),
    }
  }, [shown])
  const query = useRead(["preview", shown.document?.version, payload], site.publishing.preview({ payload }), {
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  if (query.data) return <Frame html={query.data.html} />
  return <Box p="lg">{query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />}</Box>
}

import { Paper } from "@mantine/core"
import { keepPreviousData } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import { useRead } from "../../shell/requests.ts"
import { inertHtml } from "../inertPage.ts"

const pageAt = (url: string) =>
  HttpClient.get(url).pipe(
    Effect.flatMap(({ text }) => text),
    Effect.map(inertHtml),
    Effect.provide(FetchHttpClient.layer),
  )

interface Props {
  readonly title: string
  readonly url: string | undefined
  /** The page is fetched again when this changes. */
  readonly revision?: unknown
  /** How many times wider the page is than its picture. */
  readonly reduction: number
  readonly aspectRatio: string
}

/** A page of the site, made smaller. */
export const Miniature = ({ title, url, revision, reduction, aspectRatio }: Props) => {
  const { data } = useRead(["miniature", url, revision], pageAt(url ?? ""), {
    enabled: url !== undefined,
    staleTime: "static",
    gcTime: 0,
    placeholderData: keepPreviousData,
  })
  const size = `${100 * reduction}%`
  return (
    <Paper
      withBorder
      radius="md"
      bg="var(--pawl-canvas)"
      pos="relative"
      inert
      style={{ aspectRatio, overflow: "hidden" }}
    >
      {data && (
        <iframe
          title={title}
          srcDoc={data}
          sandbox="allow-same-origin"
          style={{
            position: "absolute",
            width: size,
            height: size,
            border: 0,
            scale: `calc(1 / ${reduction})`,
            transformOrigin: "0 0",
          }}
        />
      )}
    </Paper>
  )
}

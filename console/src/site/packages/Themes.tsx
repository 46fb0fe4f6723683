import { Badge, Button, Paper } from "@mantine/core"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import { ArrowUpRight } from "lucide-react"
import type { PackageDetail } from "../../../../src/services/site/api/PackagesApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { useNow } from "../../shell/Time.tsx"
import { site } from "../api.ts"
import { inertHtml } from "../inertPage.ts"
import { Card, Shelf, Uninstall } from "./Shelf.tsx"

/** A preview's address lasts an hour. */
const renewMs = 30 * 60_000

const pageAt = (url: string) =>
  HttpClient.get(url).pipe(
    Effect.flatMap(({ text }) => text),
    Effect.map(inertHtml),
    Effect.provide(FetchHttpClient.layer),
  )

/** The home page at a third of its size. */
const Miniature = ({ theme: { id, manifest }, url }: { theme: PackageDetail; url: string | undefined }) => {
  const { data } = useRead(["miniature", id, manifest.version, url], pageAt(url ?? ""), {
    enabled: url !== undefined,
    staleTime: "static",
    gcTime: 0,
  })
  return (
    <Paper
      withBorder
      radius="md"
      bg="var(--pawl-canvas)"
      pos="relative"
      inert
      style={{ aspectRatio: "16 / 10", overflow: "hidden" }}
    >
      {data && (
        <iframe
          title={`The home page in ${manifest.name}`}
          srcDoc={data}
          sandbox="allow-same-origin"
          style={{
            position: "absolute",
            width: "300%",
            height: "300%",
            border: 0,
            scale: "calc(1 / 3)",
            transformOrigin: "0 0",
          }}
        />
      )}
    </Paper>
  )
}

const Theme = ({ theme, isDefault }: { theme: PackageDetail; isDefault: boolean }) => {
  const { id, manifest, signer, active } = theme
  const isTrusted = signer?.name !== null
  // Asked for ahead of the click, since browsers block a tab that is opened after a wait.
  const preview = useRead(
    ["theme preview", id, Math.floor(useNow() / renewMs)],
    site.packages.previewTheme({ params: { id } }),
    { enabled: isTrusted && !active, staleTime: "static" },
  )
  const activate = () =>
    confirm({
      title: `Switch the site to ${manifest.name}?`,
      consequence:
        "It is first tried on every kind of page. If it renders them all, visitors see it at once. No content changes, and you can switch back.",
      label: "Activate",
      harmless: true,
      action: site.packages.activateTheme({ params: { id } }),
      done: `The site now uses ${manifest.name}.`,
    })
  const href = active ? "/" : isTrusted ? preview.data?.url : undefined
  const actions = (
    <>
      {!active && (
        <Button size="xs" disabled={!isTrusted} onClick={activate}>
          Activate
        </Button>
      )}
      {href && (
        <Button component="a" href={href} target="_blank" variant="default" size="xs" rightSection={<ArrowUpRight />}>
          {active ? "View the site" : "Preview"}
        </Button>
      )}
      {!active && !isDefault && (
        <Uninstall {...theme} consequence="It leaves this list, and its previews stop working. No content changes." />
      )}
    </>
  )
  return (
    <Card
      manifest={manifest}
      signer={signer}
      picture={<Miniature theme={theme} url={href} />}
      badge={active && <Badge color="green">Active</Badge>}
      actions={actions}
    >
      <Failure error={!active && preview.error} retry={preview.refetch} />
    </Card>
  )
}

export default function Themes() {
  return (
    <Shelf
      kind="theme"
      title="Themes"
      description="A preview shows your own content in a theme, and only to those who have its address."
    >
      {(theme, isDefault) => <Theme key={theme.id} theme={theme} isDefault={isDefault} />}
    </Shelf>
  )
}

import { Badge, Button } from "@mantine/core"
import { ArrowUpRight } from "lucide-react"
import type { PackageDetail } from "../../../../src/services/site/api/PackagesApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { openDialog } from "../../shell/Dialog.tsx"
import { useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { useNow } from "../../shell/Time.tsx"
import { site } from "../api.ts"
import { Miniature } from "./Miniature.tsx"
import { Card, Shelf, Uninstall } from "./Shelf.tsx"
import { ThemeSettings } from "./ThemeSettings.tsx"

/** A preview's address lasts an hour. */
const renewMs = 30 * 60_000

const Theme = ({ theme, isDefault }: { theme: PackageDetail; isDefault: boolean }) => {
  const { id, manifest, signer, active } = theme
  const isTrusted = signer?.name !== null
  // Asked for ahead of the click, since browsers block a tab that is opened after a wait.
  const preview = useRead(
    ["theme preview", id, Math.floor(useNow() / renewMs)],
    site.packages.previewTheme({ params: { id }, payload: {} }),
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
  const all = useRead(["theme settings"], site.settings.get({ query: {} })).data?.themeSettings
  const values = all?.[id] ?? {}
  const customize = () =>
    openDialog(`Customize ${manifest.name}`, <ThemeSettings theme={theme} saved={values} />, "72rem")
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
      {manifest.settings.length > 0 && (
        <Button variant="default" size="xs" disabled={!isTrusted || !all} onClick={customize}>
          Customize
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
      picture={
        <Miniature
          title={`The home page in ${manifest.name}`}
          url={href}
          revision={[id, manifest.version, values]}
          reduction={3}
          aspectRatio="16 / 10"
        />
      }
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

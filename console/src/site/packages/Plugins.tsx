import { Badge, Button, Checkbox, PasswordInput, TextInput } from "@mantine/core"
import { useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { isLimited, withheldFrom } from "../../../../src/lib/site/packages/Shortcomings.ts"
import type { PackageDetail } from "../../../../src/services/site/api/PackagesApi.ts"
import type { Collection } from "../../../../src/services/site/model/Collection.ts"
import { describePermissions } from "../../../../src/services/site/packages/Manifest.ts"
import { confirm } from "../../shell/confirm.tsx"
import { DialogForm, inDialog, openDialog } from "../../shell/Dialog.tsx"
import { errorAt } from "../../shell/failures.ts"
import { Facts, Notice } from "../../shell/Figures.tsx"
import { useAction } from "../../shell/requests.ts"
import { site, useCollections } from "../api.ts"
import { eventsInWords, Grants } from "./Grants.tsx"
import { Card, Shelf, Uninstall } from "./Shelf.tsx"

type Props = { readonly plugin: PackageDetail }

/** Only what was touched is sent, so a secret that is left alone keeps its value. */
const Configure = ({ plugin: { id, manifest, granted, settings: stored } }: Props) => {
  const [grant, setGrant] = useState(granted)
  const [settings, setSettings] = useState<Record<string, string | null>>({})
  const save = useAction(() => site.packages.save({ params: { id }, payload: { grant, settings } }), {
    ...inDialog,
    done: `${manifest.name} is saved.`,
  })
  const set = (name: string, value: string | null) => setSettings({ ...settings, [name]: value })
  const keepSaved = (name: string) =>
    setSettings(Object.fromEntries(Object.entries(settings).filter(([key]) => key !== name)))
  return (
    <DialogForm label="Save" action={save}>
      {manifest.settings.map(({ name, label, help, type, required }) => {
        const value = (Object.hasOwn(settings, name) ? settings : stored)[name] ?? ""
        const props = { label, description: help, value, error: errorAt(save.error, "settings", name) }
        if (type !== "secret") {
          return (
            <TextInput
              key={name}
              {...props}
              type={type}
              required={required}
              onChange={({ target }) => set(name, target.value || null)}
            />
          )
        }
        const isSet = Object.hasOwn(stored, name)
        const isCleared = settings[name] === null
        return (
          <div key={name}>
            <PasswordInput
              {...props}
              autoComplete="new-password"
              required={required && !isSet}
              placeholder={isSet ? "Saved. Type to replace it." : ""}
              onChange={({ target }) => (target.value ? set(name, target.value) : keepSaved(name))}
            />
            {isSet && !required && (
              <Checkbox
                mt="xs"
                label={`Remove the saved ${label}`}
                checked={isCleared}
                onChange={() => (isCleared ? keepSaved(name) : set(name, null))}
              />
            )}
          </div>
        )
      })}
      <Grants asked={manifest.permissions} granted={grant} onChange={setGrant} />
    </DialogForm>
  )
}

const Backlog = ({ plugin: { id, events } }: Props) => {
  const { waiting, failed, lastError } = events
  const retry = useAction(() => site.packages.retryEvents({ params: { id } }), { done: "They are tried again." })
  if (waiting + failed === 0) return null
  const discard = () =>
    confirm({
      title: `Discard ${counted(waiting + failed, "event")}?`,
      consequence: "The plugin will never hear of them. This cannot be undone.",
      label: "Discard",
      action: site.packages.discardEvents({ params: { id }, query: { count: waiting + failed } }),
    })
  const actions = (
    <>
      {failed > 0 && (
        <Button variant="default" size="xs" loading={retry.isPending} onClick={() => retry.mutate()}>
          Retry
        </Button>
      )}
      <Button variant="default" size="xs" onClick={discard}>
        Discard
      </Button>
    </>
  )
  return (
    <Notice
      tone={failed > 0 ? "critical" : "notice"}
      title={`${counted(waiting, "event")} waiting, ${failed} failed`}
      actions={actions}
    >
      {lastError}
    </Notice>
  )
}

const lookOf = (plugin: PackageDetail, collections: ReadonlyArray<Collection> | undefined): [string, string] => {
  if (!plugin.active) return ["gray", "Disabled"]
  if (plugin.paused) return ["yellow", "Paused"]
  if (collections === undefined) return ["gray", "…"]
  return isLimited(plugin, collections) ? ["yellow", "Limited"] : ["green", "Enabled"]
}

const Plugin = ({ plugin }: Props) => {
  const { id, manifest, signer, active, granted, paused } = plugin
  const toggle = useAction(() => site.packages.save({ params: { id }, payload: { enabled: !active } }))
  const [allowed, asked] = [describePermissions(granted), describePermissions(manifest.permissions)]
  const disable = () =>
    confirm({
      title: `Disable ${manifest.name}?`,
      consequence:
        "It hears of nothing that happens meanwhile, and pages stop showing its blocks. Documents keep what is in those blocks.",
      label: "Disable",
      action: site.packages.save({ params: { id }, payload: { enabled: false } }),
    })
  const actions = (
    <>
      <Button
        size="xs"
        variant={active ? "default" : "filled"}
        loading={toggle.isPending}
        onClick={() => (active ? disable() : toggle.mutate())}
      >
        {active ? "Disable" : "Enable"}
      </Button>
      {manifest.settings.length + asked.length > 0 && (
        <Button
          variant="default"
          size="xs"
          onClick={() => openDialog(manifest.name, <Configure plugin={plugin} />, "lg")}
        >
          Settings and permissions
        </Button>
      )}
      <Uninstall
        {...plugin}
        consequence="Its settings, secrets and undelivered events are removed for good. Documents keep what is in its blocks."
      />
    </>
  )
  const [color, state] = lookOf(plugin, useCollections().data)
  return (
    <Card manifest={manifest} signer={signer} badge={<Badge color={color}>{state}</Badge>} actions={actions}>
      <Facts
        facts={{
          Blocks: manifest.blocks.map(({ label }) => label).join(", "),
          "Runs code on": eventsInWords(manifest),
          "It may": allowed.join("; "),
          "It may not": withheldFrom(plugin).join("; "),
        }}
      />
      {paused && <Notice tone="warning">{paused}</Notice>}
      <Backlog plugin={plugin} />
    </Card>
  )
}

export default function Plugins() {
  return (
    <Shelf
      kind="plugin"
      title="Plugins"
      description="A plugin adds blocks, or acts when something is published. Its code can do only what you allow, and cannot stop a publish."
    >
      {(plugin) => <Plugin key={plugin.id} plugin={plugin} />}
    </Shelf>
  )
}

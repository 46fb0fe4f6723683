import { Anchor, ColorInput, Grid, Stack, Text } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import { keepPreviousData } from "@tanstack/react-query"
import { useState } from "react"
import { problemWith } from "../../../../src/lib/site/packages/ThemeSettings.ts"
import type { PackageDetail } from "../../../../src/services/site/api/PackagesApi.ts"
import type { ThemeValues } from "../../../../src/services/site/model/Settings.ts"
import type { SettingDefinition } from "../../../../src/services/site/packages/Manifest.ts"
import { DialogForm, inDialog } from "../../shell/Dialog.tsx"
import { errorAt } from "../../shell/failures.ts"
import { useAction, useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"
import { type Control, textOf, wrapperOf } from "../fields/Control.ts"
import { FieldControl } from "../fields/FieldControl.tsx"
import { Miniature } from "./Miniature.tsx"

type Value = ThemeValues[string]

const SettingControl = ({
  setting,
  ...rest
}: Pick<Control, "value" | "error" | "onChange"> & { setting: SettingDefinition }) => {
  const { type, help } = setting
  const control: Control = {
    ...rest,
    readOnly: false,
    field: { ...setting, type: type === "color" || type === "secret" ? "text" : type },
  }
  return (
    <div>
      {type === "color" ? (
        <ColorInput
          {...wrapperOf(control)}
          placeholder="The theme's own"
          withEyeDropper={false}
          fixOnBlur={false}
          value={textOf(control.value)}
          onChange={(colour) => control.onChange(colour || null)}
        />
      ) : (
        <FieldControl {...control} />
      )}
      {help && (
        <Text size="xs" c="dimmed" mt={4}>
          {help}
        </Text>
      )}
    </div>
  )
}

/** The settings that a theme declares, beside the home page as they would make it. */
export const ThemeSettings = ({
  theme: { id, manifest, active },
  saved,
}: {
  theme: PackageDetail
  saved: ThemeValues
}) => {
  // Only what was touched is sent, so that two people's changes to different settings are both kept.
  const [edits, setEdits] = useState<ThemeValues>({})
  const [settled] = useDebouncedValue(edits, 300)
  const isValid = (setting: SettingDefinition) =>
    settled[setting.name] === null || !problemWith(setting, settled[setting.name])
  const tried = Object.fromEntries(manifest.settings.filter(isValid).map(({ name }) => [name, settled[name] ?? null]))
  const preview = useRead(
    ["tried settings", id, tried],
    site.packages.previewTheme({ params: { id }, payload: { settings: tried } }),
    {
      staleTime: "static",
      gcTime: 0,
      placeholderData: keepPreviousData,
    },
  )
  const save = useAction(
    () => site.packages.saveThemeSettings({ params: { id }, query: {}, payload: { settings: edits } }),
    {
      ...inDialog,
      done: active ? "Visitors see the new settings." : "The settings are saved.",
    },
  )
  return (
    <DialogForm label="Save" action={save}>
      <Grid>
        <Grid.Col span={{ base: 12, sm: 4 }}>
          <Stack>
            {manifest.settings.map((setting) => {
              const { name } = setting
              return (
                <SettingControl
                  key={name}
                  setting={setting}
                  value={name in edits ? edits[name] : (saved[name] ?? setting.default ?? null)}
                  error={errorAt(save.error, "settings", name)}
                  onChange={(value) => setEdits((before) => ({ ...before, [name]: value as Value }))}
                />
              )
            })}
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, sm: 8 }}>
          <Miniature
            title="The home page with these settings"
            url={preview.data?.url}
            reduction={1.6}
            aspectRatio="4 / 3"
          />
          {preview.data && (
            <Anchor href={preview.data.url} target="_blank" size="sm">
              Browse the whole site with these settings
            </Anchor>
          )}
        </Grid.Col>
      </Grid>
    </DialogForm>
  )
}

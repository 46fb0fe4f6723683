/** The settings that a theme declares in its manifest, and their values. */
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import type { Package } from "../../../services/site/model/Package.ts"
import type { Settings, ThemeValues } from "../../../services/site/model/Settings.ts"
import type { SettingDefinition } from "../../../services/site/packages/Manifest.ts"
import { expect } from "../fields/Definition.ts"
import { fieldTypes } from "../fields/FieldTypes.ts"

const optional = { required: false, help: "" }

/** The default theme's. Its templates read them in any theme that takes those over, so every theme has these defaults. */
export const standardSettings: ReadonlyArray<SettingDefinition> = [
  { ...optional, name: "logo", label: "Logo", type: "media", help: "Shown beside the site's title" },
  { ...optional, name: "accent", label: "Accent colour", type: "color" },
  { ...optional, name: "footerText", label: "Footer text", type: "text", help: "In place of the site's title" },
  { ...optional, name: "showContents", label: "Table of contents on long pages", type: "boolean", default: true },
  { ...optional, name: "showRelated", label: "Related posts", type: "boolean", default: true },
]

export const declaredSettings = (installed: Package | undefined): ReadonlyArray<SettingDefinition> =>
  installed?.manifest.settings ?? standardSettings

/** What was expected in the value's place, if it does not fit. */
export const problemWith = ({ type, options }: SettingDefinition, value: unknown): string | undefined => {
  const checked =
    type === "color"
      ? expect(value, /^#[\da-f]{6}$/i.test(String(value)), "a colour such as #1732d6")
      : fieldTypes[type === "secret" ? "text" : type].check(value, { options: options ?? [] })
  return Result.isFailure(checked) ? `Expected ${checked.failure}` : undefined
}

export const withThemeSettings = (
  all: Settings["themeSettings"],
  theme: string,
  edits: ThemeValues,
): Settings["themeSettings"] => ({
  ...all,
  [theme]: Record.filter({ ...all[theme], ...edits }, (value) => value !== null),
})

/** Each setting with its value. One that an upgrade has given another type falls back to its default. */
export const themeValuesOf = (declared: ReadonlyArray<SettingDefinition>, stored: ThemeValues = {}) =>
  [...standardSettings, ...declared].map((setting) => {
    const value = stored[setting.name]
    return { ...setting, value: value === undefined || problemWith(setting, value) ? setting.default : value }
  })

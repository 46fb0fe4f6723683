/** How the document appears in search results and where it is shared. */
import "./searchEngines.css"
import { Stack, Switch, Text, Textarea } from "@mantine/core"
import { useDeferredValue, useMemo, useState } from "react"
import { isHomePath, settingsIn } from "../../../../src/lib/site/public/Languages.ts"
import { excerptOf } from "../../../../src/lib/site/values/PlainText.ts"
import { titleOf, type Values } from "../../../../src/services/site/model/Content.ts"
import { oneLine, seoLabels } from "../../../../src/services/site/model/Seo.ts"
import { asAdvice } from "../../shell/failures.ts"
import { useRead } from "../../shell/requests.ts"
import { site, useSettings } from "../api.ts"
import { textOf } from "../fields/Control.ts"
import { MediaControl } from "../fields/MediaControl.tsx"
import { isPicture, Thumbnail } from "../media/Thumbnail.tsx"
import { UploadsContext } from "../media/upload.ts"
import { type DraftState, type Editing, localeOf } from "./Draft.ts"
import { keyOf, problemAt, valueAt } from "./edits.ts"

/** What the page says of itself unless it is told otherwise. */
const useDefaults = (typing: DraftState) => {
  const saved = useSettings().data
  const state = useDeferredValue(typing)
  return useMemo(() => {
    const { collection, document } = state
    const fields = collection.fields.filter((field) => !field.private && !problemAt(state, keyOf(field)))
    const values = Object.fromEntries(
      fields.map((field) => [field.id, valueAt(state, keyOf(field))]).filter(([, value]) => value !== null),
    ) as Values
    const [path, locale] = [document?.url ?? "", localeOf(state)]
    const settings = saved && settingsIn(locale, saved)
    const title = isHomePath({ path, locale }) ? "" : titleOf(collection, values)
    return {
      title: [title, settings?.title].filter(Boolean).join(" · "),
      sharedTitle: title || (settings?.title ?? ""),
      description: excerptOf(collection, values) || (settings?.description ?? ""),
      canonical: (settings?.origin || location.origin) + path,
      image: fields.map(({ id, type }) => type === "media" && textOf(values[id])).find(Boolean) || "",
    }
  }, [state, saved])
}

type Defaults = ReturnType<typeof useDefaults>

const Cards = ({ state, defaults }: { state: DraftState; defaults: Defaults }) => {
  const shown = (name: Exclude<keyof Defaults, "sharedTitle">, otherwise = defaults[name]): string =>
    (!problemAt(state, `seo.${name}`) && textOf(valueAt(state, `seo.${name}`))) || otherwise
  const [id, url] = [shown("image"), URL.parse(shown("canonical"), defaults.canonical)]
  const { data: media } = useRead(["medium", id], site.media.get({ params: { id } }), { enabled: id !== "" })
  const steps = (url?.pathname ?? "").split("/").filter(Boolean)
  const readable = (step: string): string => new URLSearchParams(`=${step.replaceAll("+", "%2B")}`).get("") ?? step
  return (
    <>
      <figure className="seo-card" aria-label="In search results">
        <figcaption>In search results</figcaption>
        {valueAt(state, "seo.noindex") ? (
          <Text size="sm">Search engines are asked to leave this out.</Text>
        ) : (
          <div translate="no">
            <small>{[url?.host, ...steps.map(readable)].join(" › ")}</small>
            <strong className="seo-link">{shown("title")}</strong>
            <p>{shown("description")}</p>
          </div>
        )}
      </figure>
      {media && isPicture(media) && (
        <figure className="seo-card" aria-label="When shared">
          <figcaption>When shared</figcaption>
          <div translate="no">
            <Thumbnail media={media} />
            <small>{url?.host}</small>
            <strong>{shown("title", defaults.sharedTitle)}</strong>
          </div>
        </figure>
      )}
    </>
  )
}

interface LineProps extends Editing {
  readonly name: "title" | "description" | "canonical"
  readonly defaults: Defaults
  /** About as many characters as search engines show. */
  readonly shownLength?: number
  readonly description?: string
}

/** The site tidies the spaces in it. What was typed stays in the box meanwhile, so that "a " can become "a b". */
const Line = ({ draft, state, readOnly, name, defaults, shownLength, description }: LineProps) => {
  const [typed, setTyped] = useState("")
  const key = `seo.${name}` as const
  const [value, problem] = [textOf(valueAt(state, key)), problemAt(state, key)]
  const type = (text: string) => {
    setTyped(text.replaceAll("\n", " "))
    draft.set(key, oneLine(text) || null)
  }
  return (
    <Textarea
      autosize
      maxRows={6}
      label={seoLabels[name]}
      placeholder={defaults[name]}
      description={shownLength ? `${Array.from(value).length} of about ${shownLength} characters` : description}
      value={oneLine(typed) === value ? typed : value}
      error={problem && asAdvice(problem)}
      readOnly={readOnly}
      onChange={(event) => type(event.target.value)}
    />
  )
}

export const SearchEngines = (editing: Editing) => {
  const { draft, state, readOnly } = editing
  const defaults = useDefaults(state)
  return (
    <Stack className="editor-part" gap="sm">
      <h2>Search engines</h2>
      <Cards {...{ state, defaults }} />
      <Line {...editing} name="title" defaults={defaults} shownLength={60} />
      <Line {...editing} name="description" defaults={defaults} shownLength={160} />
      <UploadsContext value={draft.waitFor}>
        <MediaControl
          field={{ name: "image", label: seoLabels.image, type: "media", required: false }}
          value={valueAt(state, "seo.image")}
          error={problemAt(state, "seo.image")}
          readOnly={readOnly}
          onChange={(id) => draft.set("seo.image", id)}
        />
      </UploadsContext>
      <Line {...editing} name="canonical" defaults={defaults} description="Only if the original is somewhere else." />
      <Switch
        label={seoLabels.noindex}
        description="Anyone can still read it, and the site still lists it."
        checked={valueAt(state, "seo.noindex") === true}
        disabled={readOnly}
        onChange={(event) => draft.set("seo.noindex", event.target.checked || null)}
      />
    </Stack>
  )
}

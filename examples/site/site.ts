/** The Royal Society of Pheasant Patissiers, which `pawl site seed` adds to a site. */
import type { ExampleDocument } from "../../src/services/site/ExampleSite.ts"
import type { FieldType } from "../../src/lib/site/fields/FieldTypes.ts"
import type { Collection, Field } from "../../src/services/site/model/Collection.ts"
import type { Menu } from "../../src/services/site/model/Navigation.ts"
import type { Settings } from "../../src/services/site/model/Settings.ts"
import { fellows } from "./fellows.ts"
import { meetings } from "./meetings.ts"
import { pages } from "./pages.ts"
import { posts } from "./posts.ts"
import { recipes } from "./recipes.ts"

export const settings: Partial<Settings> = {
  title: "The Royal Society of Pheasant Patissiers",
  description: "Fine pastry by nervous birds, since 1843.",
  language: "en-GB",
}

const field = (name: string, label: string, type: FieldType, more: Partial<Field> = {}): Field => ({
  id: name,
  name,
  label,
  type,
  required: false,
  ...more,
})

const opening = [
  field("title", "Title", "text", { required: true }),
  field("summary", "Summary", "longText"),
  field("image", "Picture", "media"),
]

export const collections: Record<string, Collection> = {
  recipes: {
    label: "Recipes",
    urlPattern: "/recipes/{slug}",
    listingPath: "/recipes",
    fields: [
      ...opening,
      field("serves", "Serves", "number"),
      field("peril", "Peril", "select", { options: ["Gentle", "Ruffling", "Flee to the hedge"] }),
      field("keeper", "Kept by", "reference", { collection: "fellows" }),
      field("ingredients", "Ingredients", "textList", { required: true }),
      field("method", "Method", "markdown", { required: true }),
    ],
  },
  fellows: {
    label: "Fellows",
    urlPattern: "/fellows/{slug}",
    listingPath: "/fellows",
    fields: [
      ...opening,
      field("office", "Office", "text"),
      field("speciality", "Known for", "text"),
      field("letters", "Letters to", "url"),
      field("body", "Life", "markdown"),
      field("honours", "Honours", "html"),
    ],
  },
  meetings: {
    label: "Meetings",
    urlPattern: "/meetings/{slug}",
    listingPath: "/meetings",
    fields: [
      ...opening,
      field("starts", "When", "dateTime", { required: true }),
      field("place", "Where", "text"),
      field("guests", "Guests welcome", "boolean"),
      field("programme", "Programme", "blocks"),
    ],
  },
}

export const menus: Record<string, Menu> = {
  main: {
    items: [
      { label: "News", url: "/" },
      { label: "Recipes", url: "/recipes" },
      { label: "Meetings", url: "/meetings" },
      { label: "Fellows", url: "/fellows" },
      { label: "About", url: "/about" },
    ],
  },
  footer: {
    items: [
      { label: "About the Society", url: "/about" },
      { label: "Joining", url: "/joining" },
    ],
  },
}

/** By name. Tags, categories and authors that are not here have none. */
export const termDescriptions: Partial<Record<string, string>> = {
  "Marjorie Covert": "President of the Society. Has never been seen to hurry, or to be wrong.",
  "Barnaby Spinney": "Keeper of the Butter, and of the minutes.",
  "Saffron Jin": "Reader in Sugar. Visible from some distance.",
  Butter: "The foundation of the Society's work, and of most of its debts.",
  Mishaps: "Recorded in full, so that they may be repeated accurately.",
  Hedgerow: "What can be picked without leaving cover.",
}

export const documents: ReadonlyArray<ExampleDocument> = [...pages, ...fellows, ...recipes, ...meetings, ...posts]

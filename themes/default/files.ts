/** The theme is built into the Worker, so each of its files is imported. */
import iconSvg from "./assets/icon.svg"
import proseCss from "./assets/prose.css"
import siteCss from "./assets/site.css"
import htmlBlock from "./blocks/html.liquid"
import imageBlock from "./blocks/image.liquid"
import markdownBlock from "./blocks/markdown.liquid"
import document from "./document.liquid"
import layout from "./layout.liquid"
import listing from "./listing.liquid"
import notFound from "./not-found.liquid"
import fact from "./parts/fact.liquid"
import menu from "./parts/menu.liquid"
import pagination from "./parts/pagination.liquid"
import picture from "./parts/picture.liquid"
import searchForm from "./parts/search-form.liquid"
import section from "./parts/section.liquid"
import search from "./search.liquid"

export const files: Readonly<Record<string, string>> = {
  "assets/icon.svg": iconSvg,
  "assets/prose.css": proseCss,
  "assets/site.css": siteCss,
  "blocks/html.liquid": htmlBlock,
  "blocks/image.liquid": imageBlock,
  "blocks/markdown.liquid": markdownBlock,
  "document.liquid": document,
  "layout.liquid": layout,
  "listing.liquid": listing,
  "not-found.liquid": notFound,
  "parts/fact.liquid": fact,
  "parts/menu.liquid": menu,
  "parts/pagination.liquid": pagination,
  "parts/picture.liquid": picture,
  "parts/search-form.liquid": searchForm,
  "parts/section.liquid": section,
  "search.liquid": search,
}

/**
 * Turns the HTML that Google Docs, Word and web pages put on the clipboard into the plain elements that the schema reads.
 * Fonts, colours and sizes need no step here: the schema has no place for them.
 */
import { isSafe } from "./links.ts"

const all = <Found extends HTMLElement = HTMLElement>(root: ParentNode, selector: string): Array<Found> => [
  ...root.querySelectorAll<Found>(selector),
]

const styleOf = (element: Element): string => element.getAttribute("style") ?? ""

const make = (beside: Element, tag: string, ...content: ReadonlyArray<Node | string>): HTMLElement => {
  const element = beside.ownerDocument.createElement(tag)
  element.append(...content)
  return element
}

const rename = (element: Element, tag: string): HTMLElement => {
  const renamed = make(element, tag, ...element.childNodes)
  element.replaceWith(renamed)
  return renamed
}

/** Word has no lists, only paragraphs that name a list and a level, and begin with a marker as text. */
const wordLists = (body: HTMLElement): void => {
  let open: Array<HTMLElement> = []
  let listId: string | undefined
  for (const paragraph of all(body, "p[style*='mso-list']")) {
    const [, id, level] = /mso-list:\s*(l\d+) level(\d)/.exec(styleOf(paragraph)) ?? []
    if (level === undefined) continue
    const marker = all(paragraph, "span").find((span) => /mso-list:\s*Ignore/i.test(styleOf(span)))
    const [isNumbered, number] =
      /^\(?(?:(\d+)(?:\.\d+)*[.)]?|\w{1,5}[.)])$/.exec(marker?.textContent.trim() ?? "") ?? []
    marker?.remove()
    const continues = paragraph.previousElementSibling === open[0] && (id === listId || level !== "1")
    open = continues ? open.slice(0, Number(level)) : []
    if (open.length < Number(level)) {
      const list = make(paragraph, isNumbered ? "ol" : "ul")
      if (number && open.length === 0) list.setAttribute("start", number)
      if (open.length > 0) open.at(-1)!.lastElementChild!.append(list)
      else [listId] = [id, paragraph.before(list)]
      open.push(list)
    }
    open.at(-1)!.append(make(paragraph, "li", paragraph))
  }
}

const wordStyles = (body: HTMLElement): void => {
  for (const title of all(body, "p.MsoTitle")) rename(title, "h1")
  for (const quote of all(body, "p.MsoQuote, p.MsoIntenseQuote")) rename(quote, "blockquote")
  for (const notes of all(body, "div[style*='note-list'] > :is(hr, br)")) notes.remove()
}

const wordFootnotes = (body: HTMLElement, labels: Iterator<string, never>): void => {
  for (const note of all(body, "div[id^='ftn'], div[id^='edn']")) {
    const link = all(body, "a").find((anchor) => anchor.getAttribute("href")?.endsWith(`#_${note.id}`))
    if (link === undefined) continue
    note.querySelector("a[name]")?.remove()
    note.dataset.footnote = rename(link, "sup").dataset.footnote = labels.next().value
  }
}

const checklists = (body: HTMLElement): void => {
  for (const item of all(body, "li[aria-checked]")) {
    item.dataset.checked = item.getAttribute("aria-checked")!
    // Google Docs draws the box as a picture, and strikes out what is done.
    item.querySelector(":scope > img")?.remove()
    for (const part of [item, ...all(item, "*")]) part.style.removeProperty("text-decoration")
  }
  for (const box of all(body, "li input[type=checkbox]"))
    box.closest("li")!.dataset.checked = String(box.hasAttribute("checked"))
}

const spans = (body: HTMLElement): void => {
  for (const span of all(body, "span[style]")) {
    const { fontFamily, verticalAlign } = span.style
    const tag =
      { super: "sup", sub: "sub" }[verticalAlign] ?? (/^[^,]*(?:mono|courier|consolas)/i.test(fontFamily) && "code")
    if (tag && !span.closest("pre, code")) span.append(make(span, tag, ...span.childNodes))
  }
  // Markdown has no spelling for these, and without them x² would read as x2.
  for (const raised of all(body, ":is(sup, sub):not([data-footnote])")) {
    const tag = (text: string) => make(raised, "span", text)
    const [opening, closing] = [tag(`<${raised.localName}>`), tag(`</${raised.localName}>`)]
    opening.dataset.source = closing.dataset.source = ""
    raised.replaceWith(opening, ...raised.childNodes, closing)
  }
}

const links = (body: HTMLElement): void => {
  for (const link of all(body, "a[href]")) {
    const url = URL.parse(link.getAttribute("href")!)
    if (url?.hostname === "www.google.com" && url.pathname === "/url")
      link.setAttribute("href", url.searchParams.get("q") ?? url.href)
    if (!isSafe(link.getAttribute("href")!)) link.removeAttribute("href")
  }
}

const blocks = "p, div, li, h1, h2, h3, h4, h5, h6, pre, blockquote, figure, tr"

/** A cell holds one paragraph, and spans no others. */
const tables = (body: HTMLElement): void => {
  for (const table of all<HTMLTableElement>(body, "table:not(table table)")) {
    if (table.caption) table.before(rename(table.caption, "p"))
    const rows = [...table.rows]
    for (const [rowIndex, row] of rows.entries()) {
      for (let column = 0; column < row.cells.length; column++) {
        const cell = row.cells[column]!
        const fill = (other: HTMLTableRowElement, at: number, count: number) =>
          Array.from({ length: count }, () => other.insertCell(Math.min(at, other.cells.length)))
        const width = Math.min(cell.colSpan, 50)
        fill(row, column + 1, width - 1)
        for (const below of rows.slice(rowIndex + 1, rowIndex + cell.rowSpan)) fill(below, column, width)
        const lines = all(cell, blocks).filter((block) => !block.querySelector(blocks))
        for (const line of lines.slice(1)) line.before(make(line, "br"))
        for (const block of all(cell, `${blocks}, ul, ol, table, thead, tbody, td, th, hr`))
          block.replaceWith(...block.childNodes, " ")
      }
    }
  }
}

/** The schema would run a summary into what follows it, and keep no words of a picture's figure but its caption. */
const containers = (body: HTMLElement): void => {
  for (const part of all(body, "details, summary")) rename(part, "div")
  const letters = (element: Element | null) => element?.textContent.replace(/\s/g, "") ?? ""
  for (const figure of all(body, "figure"))
    if (letters(figure) !== letters(figure.querySelector("figcaption"))) rename(figure, "div")
}

const paragraphs = (body: HTMLElement): void => {
  for (const paragraph of all(body, "p")) {
    if (/\S/.test(paragraph.textContent) || paragraph.querySelector("[data-footnote]")) continue
    const pictures = all(paragraph, "img")
    if (pictures.length === 0) paragraph.remove()
    else if (pictures.length === 1 && !pictures[0]!.closest("a, figure")) rename(paragraph, "figure")
  }
  for (const space of all(body, "br")) {
    if (
      space.matches(".Apple-interchange-newline") ||
      [space.previousSibling, space.nextSibling].some(
        (side) => side instanceof Element && side.matches(`${blocks}, ul, ol, table`),
      )
    )
      space.remove()
  }
}

const shownAnywhere = /^(?:https?:|\/|data:image\/(?:png|jpeg|gif|webp);base64,)/i

/** `lost` counts the pictures that the clipboard only names, as files of the computer that they were copied on. */
export const cleanHtml = (html: string, footnoteLabels: Iterator<string, never>): { html: string; lost: number } => {
  const { body } = new DOMParser().parseFromString(html.replace(/(?:&nbsp;|\u00a0)+ /g, " "), "text/html")
  const local = all(body, "img[src]").filter((image) => !shownAnywhere.test(image.getAttribute("src")!))
  for (const unwanted of [...local, ...all(body, "style, xml, noscript, [hidden]")]) unwanted.remove()
  wordFootnotes(body, footnoteLabels)
  for (const step of [wordLists, wordStyles, checklists, spans, links, containers, tables, paragraphs]) step(body)
  return { html: body.innerHTML, lost: local.length }
}

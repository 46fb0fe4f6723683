/** An embed is a frame in HTML, of one of the players that a page may show. */
import { escapeText } from "../../../../src/lib/site/markup/Escaping.ts"
import { playerFor, players } from "../../../../src/lib/site/markup/Players.ts"

export const frameOf = (html: string) => {
  const frame = new DOMParser().parseFromString(html, "text/html").querySelector("iframe")
  const url = URL.parse(frame?.getAttribute("src")?.replace(/^(?:http:)?\/\//, "https://") ?? "")
  return {
    frame,
    url,
    title: frame?.title ?? "",
    isPlayer: url?.protocol === "https:" && players.includes(url.hostname),
  }
}

/** From a film's address, or the code that a player offers. Undefined if a page would not show it. */
export const embedOf = (typed: string, title: string): string | undefined => {
  const { frame, url, isPlayer } = frameOf(playerFor(typed.trim()) ?? typed)
  if (!isPlayer) return undefined
  const attributes = { src: url!.href, title: title.trim() || frame!.title, width: frame!.width, height: frame!.height }
  const written = Object.entries(attributes).map(
    ([name, value]) => value && ` ${name}="${escapeText(value.replace(/\s+/g, " "))}"`,
  )
  return `<iframe${written.join("")} allowfullscreen></iframe>`
}

/** The parts of a public post that Ghost shows only to members, or only in the email. */
import * as Predicate from "effect/Predicate"
import { plainText } from "../../markup/HtmlToMarkdown.ts"
import { parseJson } from "../Streams.ts"
import type { Post } from "./Export.ts"

const emailCards = ["email", "email-cta"]

/** Ghost has had two forms of a card's `visibility`. */
const isHiddenCard = (type: unknown, { visibility }: Readonly<Record<string, unknown>>): boolean => {
  if (emailCards.includes(type as string)) return true
  if (!Predicate.isObject(visibility)) return false
  if (Predicate.isObject(visibility.web)) return visibility.web.nonMember !== true
  return visibility.showOnWeb === false || visibility.emailOnly === true
}

/** The texts of the hidden cards. In Lexical a card is a node with a type, and in Mobiledoc a pair of name and payload. */
const hiddenTexts = (json: string | null | undefined): Array<string> => {
  if (!json || !/"(?:visibility|email|email-cta)"/.test(json)) return []
  const texts: Array<string> = []
  const pending = [parseJson(json)]
  for (const node of pending) {
    const [type, card]: Array<unknown> = Array.isArray(node) ? node : [Predicate.isObject(node) && node.type, node]
    if (Predicate.isObject(card) && isHiddenCard(type, card)) {
      const written = [card.html, card.markdown, card.textValue, card.text].filter(Predicate.isString)
      texts.push(...written.map(plainText).filter((text) => text !== ""))
    } else if (Predicate.isObjectOrArray(node)) for (const child of Object.values(node)) pending.push(child)
  }
  return texts
}

/** `html` is what the body is made from. Ghost leaves email-only cards out of it, and marks those for members. */
export const cardHolds = (post: typeof Post.Type, html: string): Array<string> => {
  const gates = html.matchAll(/<!--\s*kg-gated-block:begin([^>]*)/g)
  const isGated =
    gates.some(([, rule = ""]) => !/\bnonMember:["']?true\b/.test(rule)) || /<[^<>]*\sdata-gh-segment=/.test(html)
  const hidden = [...hiddenTexts(post.lexical), ...hiddenTexts(post.mobiledoc)]
  const shown = hidden.length === 0 ? "" : plainText(html)
  // The plain text spells links and lists in its own way, so a card cannot be looked for in it.
  const hasHiddenCard = hidden.some((text) => !post.html || shown.includes(text))
  return isGated || hasHiddenCard ? ["It has a card that only members or email readers saw."] : []
}

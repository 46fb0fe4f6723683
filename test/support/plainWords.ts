/** The check that the site's console shows nothing that is meant for programmers. */
import type { BrowserContext } from "playwright-core"

/** Names that look like those of classes, and are not. */
const properNames =
  /\b(?:WordPress|YouTube|JavaScript|GitHub|IndexNow|LinkedIn|ChatGPT|SoundCloud|CodePen|Antarctica\/\w+)\b/g

const jargon: Record<string, RegExp> = {
  "a schema path": /\["\w+"\]|\b[a-z]+\.\d+\.[a-z]+|\b(?:fields|payload)\.[a-z]|(?<![\w/.{])[a-z]{2,}[A-Z][a-z]+/,
  "a schema's complaint": /\bExpected \w|\bMissing key\b/,
  "a version number": /\b(?:version|commit|revision) #?\d+\b(?!\.\d)/i,
  "a raw id": /(?<![a-z\d])(?:(?=[a-z]*\d)[\da-z]{26}|[\da-f]{32,}|[\da-f]{8}(?:-[\da-f]{4}){3})(?![a-z\d])/i,
  "a class name": /\b(?:[A-Z][a-z]+){2,}\b|\bError:|\[object \w+\]|\bundefined\b|\bNaN\b/,
  "a UTC stamp": /\d{4}-\d\d-\d\dT\d\d|\d:\d\d ?UTC\b/,
  "a command or flag": /(?:^|[\s`(])(?:--[a-z]{2}|pawl [a-z]+)/,
}

/** What kind of jargon the text holds, if any. */
export const jargonIn = (text: string): string | undefined => {
  const words = text.replace(properNames, "")
  return Object.entries(jargon).find(([, pattern]) => pattern.test(words))?.[0]
}

interface Seen {
  readonly text: string
  /** It is about an input of the form, but stands apart from it. */
  readonly isAstray?: boolean
}

/** Runs in the page. It reports each text and label when it first appears, however briefly. */
const reportWhatIsShown = () => {
  if (window !== top || !/^\/(?:admin|_pawl\/console)/.test(location.pathname)) return
  const verbatim = '[translate="no"], [contenteditable], textarea, script, style'
  const labels = ["aria-label", "title", "placeholder", "alt"]
  const known = new Set<string>()

  const textsOf = (element: Element): Array<string> => [
    Array.from(element.childNodes, (node) => (node instanceof Text ? node.data : " ")).join(""),
    ...labels.map((name) => element.getAttribute(name) ?? ""),
  ]
  const astray = (): Array<Seen> =>
    Array.from(document.querySelectorAll<HTMLElement>("form [data-input]"))
      .filter((failure) => failure.closest("form")!.elements.namedItem(failure.dataset.input!) !== null)
      .map((failure) => ({ text: failure.innerText, isAstray: true }))

  new MutationObserver((mutations) => {
    const elements = mutations.flatMap(({ target, addedNodes }) => [
      target instanceof Element ? target : target.parentElement,
      ...Array.from(addedNodes).flatMap((node) =>
        node instanceof Element && !node.closest(verbatim) ? [node, ...node.querySelectorAll("*")] : [],
      ),
    ])
    const shown = [...new Set(elements)].flatMap((element) =>
      element?.isConnected && !element.closest(verbatim) ? textsOf(element) : [],
    )
    const fresh = [...new Set(shown)].filter((text) => !known.has(text))
    for (const text of fresh) known.add(text)
    const seen = [...fresh.map((text) => ({ text })), ...astray()]
    if (seen.length > 0) void Reflect.get(window, "reportShown")(seen)
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: labels })
}

/** Adds to `faults` whatever jargon a page of the context shows, and each error that is not beside its input. */
export const watchWords = async (context: BrowserContext, faults: Array<string>) => {
  await context.exposeFunction("reportShown", (seen: ReadonlyArray<Seen>) => {
    for (const { text, isAstray } of seen) {
      const kind = isAstray ? "an error away from its input" : jargonIn(text)
      if (kind) faults.push(`The console showed ${kind}: ${text.trim().slice(0, 300)}`)
    }
  })
  await context.addInitScript(reportWhatIsShown)
}

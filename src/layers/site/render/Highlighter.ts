/** Colours code on the server. A language's grammar is evaluated only when a page first needs it. */
import hljs from "highlight.js/lib/core"
import type { Language } from "../../../lib/site/markup/Languages.ts"
import { SpanEmitter } from "./SpanEmitter.ts"

hljs.configure({ __emitter: SpanEmitter })

const grammarOf = {
  bash: () => import("highlight.js/lib/languages/bash"),
  c: () => import("highlight.js/lib/languages/c"),
  cpp: () => import("highlight.js/lib/languages/cpp"),
  csharp: () => import("highlight.js/lib/languages/csharp"),
  css: () => import("highlight.js/lib/languages/css"),
  diff: () => import("highlight.js/lib/languages/diff"),
  dockerfile: () => import("highlight.js/lib/languages/dockerfile"),
  go: () => import("highlight.js/lib/languages/go"),
  graphql: () => import("highlight.js/lib/languages/graphql"),
  ini: () => import("highlight.js/lib/languages/ini"),
  java: () => import("highlight.js/lib/languages/java"),
  javascript: () => import("highlight.js/lib/languages/javascript"),
  json: () => import("highlight.js/lib/languages/json"),
  kotlin: () => import("highlight.js/lib/languages/kotlin"),
  lua: () => import("highlight.js/lib/languages/lua"),
  makefile: () => import("highlight.js/lib/languages/makefile"),
  markdown: () => import("highlight.js/lib/languages/markdown"),
  php: () => import("highlight.js/lib/languages/php"),
  python: () => import("highlight.js/lib/languages/python"),
  ruby: () => import("highlight.js/lib/languages/ruby"),
  rust: () => import("highlight.js/lib/languages/rust"),
  shell: () => import("highlight.js/lib/languages/shell"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  typescript: () => import("highlight.js/lib/languages/typescript"),
  xml: () => import("highlight.js/lib/languages/xml"),
  yaml: () => import("highlight.js/lib/languages/yaml"),
} satisfies Record<Language, unknown>

const grammars = new Map(Object.entries(grammarOf))

const aliases = new Map(
  Object.entries({
    bash: "sh zsh",
    cpp: "c++ cc hpp",
    csharp: "cs c#",
    diff: "patch",
    dockerfile: "docker",
    go: "golang",
    ini: "toml",
    javascript: "js jsx mjs cjs",
    json: "jsonc json5",
    kotlin: "kt",
    makefile: "make",
    markdown: "md",
    python: "py",
    ruby: "rb",
    rust: "rs",
    shell: "console",
    typescript: "ts tsx",
    xml: "html svg",
    yaml: "yml",
  }).flatMap(([language, names]) => names.split(" ").map((name) => [name, language])),
)

// A grammar colours the languages inside it only if they are loaded. Loading them with it keeps a page the same
// whatever the isolate has rendered before.
const embedded: Record<string, ReadonlyArray<string>> = {
  dockerfile: ["bash"],
  javascript: ["css", "graphql", "xml"],
  markdown: ["xml"],
  shell: ["bash"],
  typescript: ["css", "graphql", "xml"],
  xml: ["css", "javascript"],
  yaml: ["ruby"],
}

const maxPieceLength = 2_000

/** A very long word, such as a key or a hex dump, is the usual cause of slow colouring, so it is left plain. */
const longWord = "[\\w$]{200}"

/** Where a piece ends, best first: with the code, before a top-level line, after a blank line, any line, anywhere. */
const pieceEnds = ["(?![^])", "(?<=\\n\\n)(?=\\S)", "(?<=\\n\\n)", "(?<=\\n)", ""]

const piece = pieceEnds.map((end) => `(?:(?!${longWord})[^]){1,${maxPieceLength}}${end}`).join("|")

/**
 * Many of the grammars' patterns read ahead from every position, which is quadratic in the length of what they are
 * given. This grammar gives a language its code piece by piece, and highlight.js carries the language's state, such as
 * an open comment, from one piece to the next.
 */
const inPieces = (language: string) => () => ({
  disableAutodetect: true,
  unicodeRegex: true,
  contains: [{ match: `${longWord}[\\w$]*` }, { match: piece, subLanguage: language }],
})

const load = async (languages: Set<string>): Promise<void> => {
  for (const language of languages) {
    for (const inner of embedded[language] ?? []) languages.add(inner)
    const grammar = hljs.getLanguage(language) ? undefined : await grammars.get(language)?.()
    if (grammar === undefined) continue
    hljs.registerLanguage(language, grammar.default)
    hljs.registerLanguage(`${language} in pieces`, inPieces(language))
  }
}

// In sanitised HTML every < begins a tag, so this finds nothing but blocks of plain code.
const codeBlock = /(<pre[^>]*><code class="([^"]*)">)([^<]*)(?=<\/code>)/g

/** Code past these lengths, in one block and in one field, is shown plain. */
const maxBlockLength = 30_000
const maxTotalLength = 300_000

const languageOf = (classes = ""): string => {
  const name = /(?:^| )lang(?:uage)?-([\w+#]+)/.exec(classes)?.[1]?.toLowerCase() ?? ""
  return aliases.get(name) ?? name
}

const unescaped = (html: string): string =>
  html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&")

/** Takes sanitised HTML. */
export const highlight = async (html: string): Promise<string> => {
  await load(new Set(Array.from(html.matchAll(codeBlock), (block) => languageOf(block[2]))))
  let budget = maxTotalLength
  return html.replace(codeBlock, (plain, opening: string, classes: string, code: string) => {
    const language = languageOf(classes)
    if (!grammars.has(language) || code.length > Math.min(maxBlockLength, budget)) return plain
    budget -= code.length
    return opening + hljs.highlight(unescaped(code), { language: `${language} in pieces`, ignoreIllegals: true }).value
  })
}

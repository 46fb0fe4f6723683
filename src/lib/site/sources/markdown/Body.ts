/** From the text of a file to the Markdown of a document. */
import * as Result from "effect/Result"
import { outsideCode } from "../Links.ts"
import { type Findings, removeComments, templateHolds } from "./Comments.ts"
import { type Data, parseData } from "./FrontMatter.ts"
import { splitFile } from "./Head.ts"
import { keepHeadingIds } from "./HeadingIds.ts"
import { dropModuleCode, mdxToMarkdown } from "./Mdx.ts"
import type { Page } from "./Page.ts"
import { firstHeading } from "./Scan.ts"
import { expandShortcodes } from "./Shortcodes.ts"
import type { Survey } from "./Survey.ts"

/** kramdown's `{: .class}` and the list that `{:toc}` stands in for would show as text. */
const kramdownMarks = /^(?:[*-]|1\.) .*\n\{:\s*toc\s*\}$|^[ \t]*\{:[^{}\n]*\}[ \t]*$\n?|\{:\s*(?:[.#]|\w+=)[^{}\n]*\}/gm

export const readBody = (
  text: string,
  page: Page,
  survey: Survey,
  { note, hold }: Findings,
): { readonly title: string; readonly summary: string | undefined; readonly body: string } => {
  const { entry, runsTemplates, titleIsHeading } = page
  const { generator } = survey.layout
  const split = splitFile(text)
  let body = titleIsHeading ? split.body.replace(firstHeading, "") : split.body
  // An exported document comes back exactly as it was.
  if (entry.native) return { title: entry.title, summary: entry.summary, body }

  const dialect = { generator, isMdx: /\.mdx$/i.test(entry.source), runsTemplates, shortcodes: survey.shortcodes }
  const scope = (): Data => {
    const own = split.head && Result.getOrUndefined(parseData(split.head.text, split.head.format))
    const values = {
      ...entry.custom,
      ...own,
      title: entry.title,
      url: entry.path,
      ...(entry.date !== undefined && { date: new Date(entry.date) }),
    }
    return {
      ...(generator === "eleventy" && values),
      page: values,
      site: { baseurl: "", url: "", ...page.language.config.data },
    }
  }
  const clean = (markdown: string) => removeComments(markdown, dialect, { note, hold })
  body = clean(body)
  const module = dialect.isMdx ? dropModuleCode(body) : undefined
  body = module?.text ?? body
  let keepsTags = false
  templateHolds(body, dialect, (reason) => ((keepsTags = true), hold(reason)))
  if (module) body = mdxToMarkdown(body, { imports: module.imports, scope, note })
  const templates = { ...dialect, scope, keepsTags }
  if (generator !== "pawl") {
    body = expandShortcodes(`\n${body}\n\n`, templates, note).replace(/^\n+/, "").trimEnd()
    body &&= `${body}\n`
  }
  if (survey.idStyle) body = keepHeadingIds(body, survey.idStyle, note)
  if (generator === "jekyll" && !keepsTags && body.includes("{:"))
    body = outsideCode(body, (prose) => prose.replace(kramdownMarks, ""))
  return {
    title: titleIsHeading ? expandShortcodes(clean(entry.title), templates, note).trim() : entry.title,
    summary: entry.summary && clean(entry.summary),
    body,
  }
}

/**
 * A site's own code is not run, but it is searched for rules that keep a file from being published. The files that such
 * a rule matches are held as drafts. A rule that is not understood holds every file that it could apply to.
 */
import { isConfigScript, isDataScript, shortcodeName } from "../FileNames.ts"
import { restricts, soundsRestricting } from "../Restrictions.ts"
import { madeByCode } from "./FrontMatter.ts"

/** Code shows a file only if a value in its front matter, or its path, passes this. */
export interface Test {
  /** Absent for the path. */
  readonly key?: string | undefined
  /** What the value is compared with or searched for. Absent if it is taken as true or false. */
  readonly literal?: string | undefined
  readonly hidesIfTrue: boolean
  /** The test is of whether the file lacks the key, and so gets a default. */
  readonly isOfDefault?: boolean
  /** It is in a filter, where any value counts, and not only a flag. */
  readonly isFilter?: boolean
  /** The value is compared with something that only running the code would tell. */
  readonly isOpaque?: boolean
  /** It chooses the files for one list, and another list may have the rest. */
  readonly isOfList?: boolean
}

export interface Code {
  readonly tests: ReadonlyArray<Test>
  /** It hides files by a rule that was not understood, or it hides all that it applies to. */
  readonly hidesAny: boolean
  /** Globs given to Eleventy's `ignores`. */
  readonly ignores: ReadonlyArray<string>
  /** Globs that another generator's configuration leaves out. They may start at any folder. */
  readonly excludes: ReadonlyArray<string>
  readonly usesGitIgnore: boolean
  /** Eleventy's input folder. */
  readonly input: string | undefined
  /** Eleventy's folders of layouts, includes and data. */
  readonly parts: ReadonlyArray<string>
  /** What Eleventy copies as it is. */
  readonly copies: ReadonlyArray<{ readonly from: string; readonly to?: string | undefined }>
  /** The paths of the feeds that Eleventy's plugin makes. */
  readonly feeds: ReadonlyArray<string>
  /** How Eleventy is told to give headings ids. */
  readonly headingIds?: "plugin" | "slugify" | "slug" | "anchor" | undefined
  /** What a script of Eleventy's data gives its files. */
  readonly values?: { readonly permalink: string } | undefined
  /** Astro's `glob` loaders. */
  readonly loaders: ReadonlyArray<{
    readonly base: string
    readonly patterns: ReadonlyArray<string>
    readonly name: string | undefined
  }>
  /** The Astro collections that it reads. `*` stands for one whose name is computed. */
  readonly collections: ReadonlyArray<string>
  /** It is the template of a shortcode, which always shows the text that it encloses. */
  readonly showsEnclosed: boolean
}

const string = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`$\n]*)`/g

const stringsIn = (code: string): Array<string> => [...code.matchAll(string)].map(([, a, b, c]) => a ?? b ?? c ?? "")

const withoutComments = (code: string): string =>
  code.replace(/("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`)|\/\*[^]*?(?:\*\/|$)|(?<![:\\])\/\/.*/g, "$1")

const maxCallLength = 3000

/** The text between the brackets of each call. `opening` ends with the bracket. */
const calls = (code: string, opening: RegExp): Array<string> =>
  [...code.matchAll(opening)].map(({ 0: name, index }) => {
    const rest = code.slice(index + name.length, index + name.length + maxCallLength)
    let depth = 1
    const end = rest.matchAll(/[()]/g).find(([bracket]) => (depth += bracket === "(" ? 1 : -1) === 0)
    return rest.slice(0, end?.index)
  })

const test =
  /(!?)(?<![\w.?])(?:[\w?]+\.){0,4}?(?:(?:id|slug|inputPath|filePathStem|fileSlug|url)(?=\.(?:startsWith|includes|endsWith)\()|(?:data|frontmatter)\??\.(?!page\b)(\w+))(?:\s*([!=])==?\s*(?:(true|false)|["'](.*?)["'])|\??\.(?:startsWith|includes|endsWith)\(\s*["'](.*?)["']\s*\)|(?![\w.(]|\?\.))/g

/** In a filter, a file that passes is kept. Elsewhere, only a test that leads straight to `false` is understood. */
const testsIn = (code: string, isFilter: boolean): Array<Test> =>
  [...code.matchAll(test)].flatMap(
    ({ 0: whole, 1: not, 2: key, 3: sign, 4: flag, 5: equal, 6: part, index }): Array<Test> => {
      const isNegated = ((not === "!") !== (sign === "!")) !== (flag === "false")
      const found = { key, literal: equal ?? part }
      if (isFilter) {
        const isCompared = /^\s*(?:[<>]|[!=]=)/.test(code.slice(index + whole.length))
        const isArgument = /(?<!\bif|Boolean)(?<=\w)\($/.test(code.slice(Math.max(0, index - 10), index))
        const isOpaque = (flag ?? found.literal) === undefined && (isCompared || isArgument)
        return [{ ...found, hidesIfTrue: isNegated, isFilter, isOpaque }]
      }
      const leadsToFalse = /^[^;{}?]*(?:\?\s*false|\)\s*\{?\s*return false)/.test(
        code.slice(index + whole.length, index + whole.length + 300),
      )
      return leadsToFalse
        ? [{ ...found, hidesIfTrue: !isNegated }]
        : [true, false].map((hidesIfTrue) => ({ ...found, hidesIfTrue }))
    },
  )

/** Eleventy leaves a file out if a preprocessor gives false or its permalink is false. */
const eleventyRules = (path: string, code: string): Pick<Code, "tests" | "hidesAny"> => {
  const isData = isDataScript(path)
  const deciding = [...calls(code, /\.(?:addPreprocessor|addGlobalData)\(/g), ...(isData ? [code] : [])].filter(
    (part) =>
      /eleventyExcludeFromCollections(?!["']?\s*:\s*false)/.test(part) ||
      (/\bfalse\b/.test(part) && /permalink|return false/.test(part)) ||
      (/process\.env/.test(part) && /permalink/.test(part)) ||
      (isData && /\bdraft["']?\s*[:(](?!\s*false)/.test(part)),
  )
  const settings = isData ? [...code.matchAll(/\b(\w+)["']?\s*[:=]\s*(?:(true|false)\b|["']([^"'\n]*)["'])/g)] : []
  const setsHiding = settings.some(([, name = "", flag, text]) =>
    name === "permalink" ? flag === "false" : restricts(name, flag ?? text),
  )
  const comesFromElsewhere = isData && /(?:exports\s*=|\.\.\.)\s*require\(|export\s+(?:\*|\{[^}]*\})\s+from/.test(code)
  const tests = deciding.map((part) => testsIn(part, false))
  return { tests: tests.flat(), hidesAny: setsHiding || comesFromElsewhere || tests.some((some) => some.length === 0) }
}

/** Spells `data["a"]`, and an `a` that was taken out of `data`, as `data.a`. */
const spelledOut = (filter: string): string => {
  const [taken, list = ""] = /\bdata\s*:\s*\{([\w\s,]+)\}|\{([\w\s,]+)\}\s*=\s*[\w.]*data\b/
    .exec(filter)
    ?.filter(Boolean) ?? [""]
  const names = new Set(list.match(/\w+/g))
  return filter
    .replace(taken ?? "", "")
    .replace(/\bdata(?:\?\.)?\[["'](\w+)["']\]/g, "data.$1")
    .replace(/(?<![\w."'])\w+/g, (name) => (names.has(name) ? `data.${name}` : name))
}

const filterTests = (path: string, code: string): Array<Test> => {
  const testsOf = (filter: string) => testsIn(spelledOut(filter), true)
  const whenRead = calls(code, /\bgetCollection(?:<[^<>]*>)?\(/g).flatMap(testsOf)
  const later = calls(code, /\bfilter\(/g).flatMap(testsOf)
  // A filter may also be a function in a file of its own, or one that is passed by its name.
  const returned = /filter/i.test(path) ? [...code.matchAll(/\breturn\b[^;]*/g)].flatMap(([part]) => testsOf(part)) : []
  const named = [
    ...code.matchAll(
      /\b(?:function|const)\s+((?:is|should|only|keep)[A-Z]\w*)(?=\s*(?:=\s*)?(?:\(|\w+\s*=>))(.*(?:\n[ \t].*){0,20})/g,
    ),
  ].flatMap(([, name = "", body = ""]) =>
    testsOf(body).map((test) => ({
      ...test,
      hidesIfTrue: test.hidesIfTrue !== soundsRestricting(name),
      isOfList: true,
    })),
  )
  const isList = path.endsWith(".astro") && !path.includes("[") && !code.includes("getStaticPaths")
  // A page that lists the few files with some flag does not mean that the others are private.
  const telling = later.filter(({ hidesIfTrue, literal }) => !isList || hidesIfTrue || literal !== undefined)
  return [...[...whenRead, ...telling, ...returned].map((test) => ({ ...test, isOfList: isList })), ...named].filter(
    ({ key, hidesIfTrue }) => hidesIfTrue || key !== undefined,
  )
}

/** Astro's middleware can ask a visitor to sign in. The paths that it names are taken for those that it guards. */
const guardedPaths = (path: string, code: string): Array<Test> => {
  if (!/(?:^|\/)src\/middleware[./]/.test(path) || !/auth|session|log.?in|sign.?in|\b40[13]\b/i.test(code)) return []
  const named = stringsIn(code).flatMap((text) => /^\/(?!api\b|log.?in|sign.?in|auth)[\w-]+/.exec(text)?.[0] ?? [])
  const isOpenList = /public|!\s*[\w.]+\.(?:startsWith|includes|some)\(/i.test(code)
  return (named.length === 0 || isOpenList ? ["src/"] : named).map((literal) => ({ literal, hidesIfTrue: true }))
}

/** A default, in an Astro schema or in Pelican's configuration, that hides each file which does not say otherwise. */
const hidingDefaults = (code: string): Array<Test> =>
  [
    ...code.matchAll(
      /\b(\w+)\s*:\s*z\.[^\n:]{0,200}?\.default\(\s*["']?(\w+)|DEFAULT_METADATA[^}]{0,500}?(status)\W{1,8}(\w+)/g,
    ),
  ].flatMap((found): Test | [] => {
    const [key = "", value] = found.slice(1).filter((part) => part !== undefined)
    return restricts(key, value) ? { key, hidesIfTrue: true, isOfDefault: true } : []
  })

const exclusions = (config: string): Pick<Code, "excludes" | "hidesAny"> => {
  const lists = [
    ...config.matchAll(
      /\b(srcExclude|ignorePatterns|IGNORE_FILES|\w{0,20}excludes?|ignores?|(?:page)?patterns)["']?\s*[:=]\s*(\[(?:"[^"\n]*"|'[^'\n]*'|[^\]"']){0,3000}\]|.*)/gi,
    ),
  ]
  return {
    excludes: lists.flatMap(([, name = "", list = ""]) =>
      stringsIn(list).flatMap((glob) => (/^(?:page)?patterns/i.test(name) ? (/^!(.+)/.exec(glob)?.[1] ?? []) : glob)),
    ),
    hidesAny: lists.some(
      ([, name = "", list = ""]) => /^(?:src|ignore.)/i.test(name) && /\w/.test(list.replace(string, "")),
    ),
  }
}

const headingIdsIn = (code: string): Code["headingIds"] => {
  if (/addPlugin\(\s*IdAttributePlugin/.test(code)) return "plugin"
  if (!/markdown-it-anchor/.test(code)) return undefined
  return /\bslugify\b/.test(code) ? (/getFilter\(\s*["']slug["']/.test(code) ? "slug" : "slugify") : "anchor"
}

const permalinkIn = (code: string): Code["values"] => {
  const [found, , text] =
    /\bpermalink["']?\s*(?::\s*(["'])(.*?)\1\s*[,}\n]|[:(](?=[^]{0,500}["'`][^"'`\n]*\/))/.exec(code) ?? []
  return found === undefined ? undefined : { permalink: text ?? madeByCode }
}

/** Where Eleventy's configuration puts things. */
const eleventyPlaces = (code: string): Pick<Code, "parts" | "copies" | "feeds"> => ({
  parts: [...code.matchAll(/\b(?:includes|layouts|data)["']?\s*:\s*["'](?:\.+\/)*([\w/-]+?)\/?["']/g)]
    .filter(() => /\binput["']?\s*:/.test(code))
    .map(([, folder]) => `${folder}/`),
  copies: calls(code, /\.addPassthroughCopy\(/g).flatMap((given) =>
    given.trimStart().startsWith("{")
      ? [...given.matchAll(/["']?([^\s"'{,]+)["']?\s*:\s*["']([^"']*)["']/g)].map(([, from = "", to]) => ({ from, to }))
      : stringsIn(given)
          .slice(0, 1)
          .map((from) => ({ from })),
  ),
  feeds: [...code.matchAll(/\boutputPath\s*:\s*["']([^"']+)["']/g)].map(([, path = ""]) => path),
})

const nothing: Code = {
  tests: [],
  hidesAny: false,
  ignores: [],
  excludes: [],
  usesGitIgnore: true,
  input: undefined,
  parts: [],
  copies: [],
  feeds: [],
  loaders: [],
  collections: [],
  showsEnclosed: false,
}

export const readCode = (path: string, source: string): Code => {
  if (shortcodeName(path) !== undefined) {
    const asksWhereItRuns =
      /IsServer|Is(?:Production|Development)|Environment|get_?env|BuildDrafts|config\.mode|\bnow\b/i
    const isCommentedOut = /<!--(?:(?!-->)[^])*(?:\.Inner|\bbody\b)|\bif\s+false\b/.test(source)
    const prints = /\{\{-?(?!-?\s*(?:if|\/\*))[^{}]*(?:\.Inner|\bbody\b)|\bset\b[^{}]*\bbody\b/.test(source)
    return { ...nothing, showsEnclosed: prints && !isCommentedOut && !asksWhereItRuns.test(source) }
  }
  if (isConfigScript(path)) {
    const config = path.endsWith(".py") ? source.replace(/^\s*#.*/gm, "") : withoutComments(source)
    return { ...nothing, tests: hidingDefaults(config), ...exclusions(config) }
  }
  if (path.endsWith(".rb")) {
    const removes =
      /\b(?:posts|docs|pages|documents)\.(?:reject!|select!|keep_if|delete)|published["']\]\s*=\s*false|def publish\?/
    return { ...nothing, hidesAny: removes.test(source) }
  }
  const code = withoutComments(source)
  const { tests, hidesAny } = eleventyRules(path, code)
  const ignores = calls(code, /\.ignores\.add\(/g)
  return {
    ...nothing,
    tests: [...tests, ...filterTests(path, code), ...guardedPaths(path, code), ...hidingDefaults(code)],
    hidesAny: hidesAny || ignores.some((given) => given.replace(string, "").trim() !== ""),
    ignores: ignores.flatMap(stringsIn),
    usesGitIgnore: !/setUseGitIgnore\(\s*false/.test(code),
    input: /(?:\bdir["']?\s*[:=]\s*\{[^{}]*?\binput["']?\s*:|setInputDirectory\()\s*["']([^"']+)/.exec(code)?.[1],
    ...eleventyPlaces(code),
    headingIds: headingIdsIn(code),
    values: isDataScript(path) ? permalinkIn(code) : undefined,
    loaders: calls(code, /\bglob\(/g).flatMap((loader) => {
      const name = [
        ...code.slice(0, code.indexOf(loader)).matchAll(/\b(\w+?)(?:Collection)?["']?\s*[:=]\s*defineCollection/g),
      ].at(-1)?.[1]
      const [base] = stringsIn(/\bbase\s*:\s*(["'`].*)/.exec(loader)?.[1] ?? "")
      const patterns = stringsIn(
        /\bpattern\s*:\s*(\[(?:"[^"]*"|'[^']*'|[^\]])*\]|(["'`]).*?\2)/.exec(loader)?.[1] ?? "",
      )
      return base === undefined || patterns.length === 0 ? [] : { base, patterns, name }
    }),
    collections: calls(code, /\bget(?:Collection|Entry\w*)(?:<[^<>]*>)?\(/g).map(
      (given) => /^\s*["'`]([\w-]+)["'`]/.exec(given)?.[1] ?? "*",
    ),
  }
}

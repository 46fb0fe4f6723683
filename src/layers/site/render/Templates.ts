/** Liquid, set up so that a template escapes its output, always terminates, and renders the same page every time. */
import { Context, Drop, Liquid, type Template, toValue } from "liquidjs"
import { escapeHtml } from "../../../lib/site/markup/Escaping.ts"
import { assetsPath, type Theme } from "../../../services/site/public/Themes.ts"

/** Sanitised markup: the only value that a template prints unescaped. Passing it through a filter makes it text. */
export class Html extends Drop {
  readonly #html: string
  constructor(html: string) {
    super()
    this.#html = html
  }
  override valueOf(): string {
    return this.#html
  }
}

/** What the filters need to know of the page that is being rendered. */
export interface Helpers {
  markdown(source: string): Html
  media(id: unknown): unknown
}

const limits = { templateLength: 1_000_000, allocatedLength: 30_000_000, pageLength: 25_000_000, steps: 500_000 }

type RenderLimit = NonNullable<NonNullable<ConstructorParameters<typeof Context>[3]>["renderLimit"]>

// A Worker's clock stands still while it computes, so Liquid's own limit on time would never be reached.
const stepLimit = (): RenderLimit => {
  let steps = 0
  const check = (): void => {
    if (++steps > limits.steps) throw new Error(`It took more than ${limits.steps} steps`)
  }
  return { check } as RenderLimit
}

const textOf = (value: unknown): string => {
  const plain: unknown = toValue(value)
  if (Array.isArray(plain)) return plain.map(textOf).join("")
  return typeof plain === "object" || plain === undefined ? "" : `${plain as string}`
}

const helpersOf = new WeakMap<object, Helpers>()

const makeEngine = (theme: Theme): Liquid => {
  const sources = [...theme.files].filter((file): file is [string, string] => file[0].endsWith(".liquid"))
  const liquid = new Liquid({
    templates: Object.fromEntries(sources),
    extname: ".liquid",
    cache: true,
    strictFilters: true,
    outputEscape: (value) => (value instanceof Html ? value.valueOf() : escapeHtml(textOf(value))),
    parseLimit: limits.templateLength,
    memoryLimit: limits.allocatedLength,
    locale: "en",
    timezoneOffset: 0,
  })
  const assets = assetsPath(theme)
  liquid.registerFilter("asset_url", (name) => assets + textOf(name))
  liquid.registerFilter("escape", (value) => new Html(escapeHtml(textOf(value))))
  liquid.registerFilter("markdown", function (source) {
    return helpersOf.get(this.context.globals)?.markdown(textOf(source))
  })
  liquid.registerFilter("media", function (id) {
    return helpersOf.get(this.context.globals)?.media(id)
  })
  // A stored page must not depend on when it was rendered, or on chance.
  delete liquid.filters.sample
  const date = liquid.filters.date as (this: unknown, ...values: Array<unknown>) => string
  liquid.registerFilter("date", function (value, ...format) {
    if (value === "now" || value === "today") throw new Error("A page cannot show the present time")
    return date.call(this, value, ...format)
  })
  return liquid
}

const engines = new WeakMap<Theme, Liquid>()

const engineOf = (theme: Theme): Liquid => {
  const liquid = engines.get(theme) ?? makeEngine(theme)
  engines.set(theme, liquid)
  return liquid
}

const parse = (theme: Theme, path: string): Array<Template> =>
  engineOf(theme).parseFileSync(path.replace(/\.liquid$/, ""))

export const parseTemplates = (theme: Theme): void => {
  for (const path of theme.files.keys()) if (path.endsWith(".liquid")) parse(theme, path)
}

/** Every template sees all of `variables`, however deep it is included. */
export const renderTemplate = (theme: Theme, path: string, variables: object, helpers: Helpers): string => {
  const liquid = engineOf(theme)
  helpersOf.set(variables, helpers)
  const template = parse(theme, path)
  const context = new Context(
    {},
    liquid.options,
    { sync: true, globals: variables },
    { liquid, renderLimit: stepLimit() },
  )
  const html: string = liquid.renderSync(template, context)
  if (html.length > limits.pageLength) throw new Error(`It came to more than ${limits.pageLength} characters`)
  return html
}

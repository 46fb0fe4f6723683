import { Drop, toValue } from "liquidjs"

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
  get size(): number {
    return this.#html.length
  }
  toJSON(): string {
    return this.#html
  }
}

/** JSON that means the same, and in which no text can end a script element, open a comment or set an attribute. */
export class Json extends Html {
  readonly #source: string
  constructor(source: string) {
    super(source.replace(/[<>&='\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`))
    this.#source = source
  }
  get source(): string {
    return this.#source
  }
}

export const textOf = (value: unknown): string => {
  const plain: unknown = value instanceof Json ? value.source : toValue(value)
  if (Array.isArray(plain)) return plain.map(textOf).join("")
  return typeof plain === "object" || plain === undefined ? "" : `${plain as string}`
}

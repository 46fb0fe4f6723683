import { escapeHtml } from "../../../lib/site/markup/Escaping.ts"

/** No theme styles deeper spans, and depth is costly: each piece reopens all the spans that the last left open. */
const maxDepth = 10

/** The scope "title.class.inherited" has the classes "hljs-title class_ inherited__", as highlight.js names them. */
const classesOf = (scope: string): string =>
  `hljs-${scope
    .split(".")
    .map((part, index) => part + "_".repeat(index))
    .join(" ")}`

/** Turns what highlight.js finds into HTML. Its own emitter builds a tree, and recurses as deep as the code nests. */
export class SpanEmitter {
  #html = ""
  #depth = 0

  addText(text: string): void {
    this.#html += escapeHtml(text)
  }

  startScope(scope: string): void {
    if (++this.#depth <= maxDepth) this.#html += `<span class="${classesOf(scope)}">`
  }

  endScope(): void {
    if (this.#depth > 0 && this.#depth-- <= maxDepth) this.#html += "</span>"
  }

  openNode(scope: string): void {
    this.startScope(scope)
  }

  closeNode(): void {
    this.endScope()
  }

  __addSublanguage(inner: SpanEmitter): void {
    this.#html += inner.toHTML()
  }

  finalize(): void {
    while (this.#depth > 0) this.endScope()
  }

  toHTML(): string {
    return this.#html
  }
}

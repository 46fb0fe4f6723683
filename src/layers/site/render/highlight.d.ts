// The library's own types bring in the DOM's, which would replace the Worker's everywhere. tsconfig.json points here.
type Grammar = (hljs: unknown) => unknown

declare const exported: Grammar & {
  configure(options: { __emitter: new () => object }): void
  getLanguage(name: string): unknown
  registerLanguage(name: string, grammar: Grammar): void
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string }
}
export default exported

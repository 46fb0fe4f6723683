import { expect, it } from "vitest"
import { highlight } from "../../src/layers/site/render/Highlighter.ts"

const opening = (language) => `<pre><code class="language-${language}">`
const coloured = async (language, code) =>
  (await highlight(`${opening(language)}${code}</code>`)).slice(opening(language).length, -"</code>".length)
const textOf = (html) => html.replace(/<\/?span[^>]*>/g, "")

it("leaves a very long word plain, and colours what is round it", async () => {
  const word = "ab12".repeat(7000)
  const html = await coloured("java", `int a = 0x${word}; return`)
  expect(html).toContain(`</span> 0x${word}; <span class="hljs-keyword">return</span>`)
})

it("gives no grammar more than 2,000 characters at once, whatever their shape, and loses none", async () => {
  const languages =
    `bash c cpp csharp css diff dockerfile go graphql ini java javascript json kotlin lua makefile markdown
    php python ruby rust shell sql swift typescript xml yaml`.split(/\s+/)
  const code = ["a.", " ", "(a", "\n", "[", "a-", "😀", "/*"].map((shape) => shape.repeat(300)).join("")
  for (const language of languages) {
    await coloured(language, "a")
    const { exec } = RegExp.prototype
    let longest = 0
    RegExp.prototype.exec = function (text) {
      // Only highlight.js uses the flag m here. The whole code goes only to the grammar that cuts it into pieces.
      if (this.multiline && text.length < code.length) longest = Math.max(longest, text.length)
      return exec.call(this, text)
    }
    const html = await coloured(language, code).finally(() => (RegExp.prototype.exec = exec))
    expect(longest, language).toBeGreaterThan(0)
    // An emoji has a length of two.
    expect(longest, language).toBeLessThanOrEqual(2000 + 300)
    expect(textOf(html), language).toBe(code)
    expect(html.isWellFormed(), language).toBe(true)
  }
})

it("keeps a comment open through a long block", async () => {
  const html = await coloured("c", `/*\n${"if it is so\n\n".repeat(1000)}*/ return`)
  expect(html.match(/(?<=hljs-keyword">)\w+/g)).toEqual(["return"])
})

it("gives HTML in proportion to the code, however deep that nests", async () => {
  const code = "/* ".repeat(9000)
  const html = await coloured("rust", code)
  expect(html).toContain("hljs-comment")
  expect(textOf(html)).toBe(code)
  expect(html.length).toBeLessThan(2 * code.length)
})

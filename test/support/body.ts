/** Typing into the editor's body and reading it, by what a writer sees and not by how the control is built. */
import type { Page } from "playwright-core"
import { box, pixel } from "./editor.ts"

const body = (page: Page) => box(page, "Body")

/** Selects the first place where `words` stand, or puts the cursor after them. */
const select = async (page: Page, words: string, only?: "the end") => {
  await body(page).focus()
  await body(page).evaluate(
    async (root, [words, only]) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
      while (walker.nextNode() && !walker.currentNode.textContent!.includes(words));
      const node = walker.currentNode
      const start = node.textContent!.indexOf(words)
      if (start === -1) throw new Error(`The body does not have "${words}".`)
      getSelection()!.setBaseAndExtent(node, only ? start + words.length : start, node, start + words.length)
      // An editor learns of the selection from an event, which comes before the next frame.
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
    },
    [words, only] as const,
  )
}

export const typeAfter = async (page: Page, words: string, text: string) => {
  await select(page, words, "the end")
  await page.keyboard.insertText(text)
}

export const replaceWords = async (page: Page, words: string, text: string) => {
  await select(page, words)
  await page.keyboard.insertText(text)
}

export const replaceBody = async (page: Page, text: string) => {
  await body(page).press("ControlOrMeta+a")
  await page.keyboard.insertText(text)
}

export const paragraphs = async (page: Page) => (await body(page).innerText()).split("\n").filter(Boolean)

export const pastePicture = (page: Page, name: string) =>
  body(page).evaluate(
    (target, [name, bytes]) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([Uint8Array.from(bytes)], name, { type: "image/png" }))
      target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }))
    },
    [name, Array.from(pixel)] as const,
  )

/** Hands what the page has made to the browser's downloads. */
export const saveFile = (name: string, contents: Blob): void => {
  const href = URL.createObjectURL(contents)
  Object.assign(document.createElement("a"), { href, download: name }).click()
  // The browser reads it after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

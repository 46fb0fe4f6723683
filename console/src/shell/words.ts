/** A name from code, such as "render-page" or "longText", as the start of a sentence. */
export const inWords = (name: string): string => {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase()
  return words.charAt(0).toUpperCase() + words.slice(1)
}

export const formatBytes = (bytes: number): string => {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  const amount = bytes / 1000 ** power
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`
}

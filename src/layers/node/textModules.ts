/** Files that import as strings, in every tool that reads our source. */
export const textExtensions = [".liquid", ".sql", ".css", ".svg", ".jsonc", ".md", ".txt", ".plugin.js"]

export const textLoaders = Object.fromEntries(textExtensions.map((extension) => [extension, "text" as const]))

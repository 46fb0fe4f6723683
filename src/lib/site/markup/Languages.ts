/** The languages whose code a page colours. */
// prettier-ignore
export const languages = [
  "bash", "c", "cpp", "csharp", "css", "diff", "dockerfile", "go", "graphql", "ini", "java", "javascript", "json",
  "kotlin", "lua", "makefile", "markdown", "php", "python", "ruby", "rust", "shell", "sql", "swift", "typescript",
  "xml", "yaml",
] as const

export type Language = (typeof languages)[number]

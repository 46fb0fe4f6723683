// In order of testing: Edge also calls itself Chrome, Chrome calls itself Safari, and Android calls itself Linux.
const browsers = { Edge: /Edg\w*\//, Opera: /OPR\//, Firefox: /Firefox|FxiOS/, Chrome: /Chrom|CriOS/, Safari: /Safari/ }
const systems = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  Mac: /Macintosh/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
}

const firstIn = (userAgent: string, patterns: Record<string, RegExp>): string | undefined =>
  Object.entries(patterns).find(([, pattern]) => pattern.test(userAgent))?.[0]

/** Enough for a person to tell their own devices apart: "Firefox on Windows". */
export const deviceOf = (userAgent: string): string =>
  [firstIn(userAgent, browsers), firstIn(userAgent, systems)].filter(Boolean).join(" on ") || "Unknown device"

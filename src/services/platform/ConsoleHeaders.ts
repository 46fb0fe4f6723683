/**
 * The headers of both consoles. The site's console shares its origin with the theme's scripts, so it relies on two of
 * them: no page can frame it, and a page that opens it is cut off from its window.
 */
export const consoleHeaders = {
  "content-security-policy":
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-robots-tag": "noindex",
}

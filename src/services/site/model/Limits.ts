/** Each is above what people bring, and a request past one is refused before any work. */
export const limits = {
  /** A document's fields, as JSON. */
  documentBytes: 5_000_000,
  /** A JSON request, which escaping can make larger than the document that it carries. */
  requestBytes: 12_000_000,
  /** One file. Cloudflare's Free and Pro plans end a request at 100 MB. */
  mediaBytes: 500_000_000,
  fileNameLength: 255,
  textLength: 10_000,
  listLength: 1_000,
  nestingDepth: 32,
  fieldsPerCollection: 200,
  termsPerDocument: 200,
  /** Documents, menus, redirects, terms and settings together. With a redirect for each move, one D1 batch holds them. */
  changesPerRelease: 2_000,
  releasesPerDocument: 10,
  slugLength: 200,
  pathLength: 2_000,
  queryLength: 500,
  minPasswordLength: 12,
  passwordLength: 1_000,
  pageSize: 200,
} as const

// These files import as strings. The same list is in layers/node/textModules.ts, and in wrangler's `rules`.
declare module "*.liquid" {
  const text: string
  export default text
}
declare module "*.sql" {
  const text: string
  export default text
}
declare module "*.css" {
  const text: string
  export default text
}
declare module "*.svg" {
  const text: string
  export default text
}
declare module "*.jsonc" {
  const text: string
  export default text
}
declare module "*.md" {
  const text: string
  export default text
}
declare module "*.txt" {
  const text: string
  export default text
}
declare module "*.plugin.js" {
  const text: string
  export default text
}

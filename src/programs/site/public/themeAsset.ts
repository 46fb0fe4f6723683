import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { anyChangeTag, publicHeaders } from "../../../services/site/public/EdgeCache.ts"
import { Themes } from "../../../services/site/public/Themes.ts"

const contentTypes = new Map([
  ["css", "text/css; charset=utf-8"],
  ["js", "text/javascript; charset=utf-8"],
  ["mjs", "text/javascript; charset=utf-8"],
  ["svg", "image/svg+xml"],
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["avif", "image/avif"],
  ["ico", "image/x-icon"],
  ["woff2", "font/woff2"],
])

/** `path` is `<theme>/<fingerprint>/<file>`, so a page that is still cached after a switch keeps its own styles. */
export const themeAsset = Effect.fnUntraced(function* (path: string) {
  // A service worker would outlive its theme, and answer requests in the site's place.
  if ("service-worker" in (yield* HttpServerRequest).headers) return undefined
  const [id = "", fingerprint = "", ...name] = path.split("/")
  const { file, current } = yield* (yield* Themes).asset(id, fingerprint, name.join("/"))
  if (file === undefined) return undefined
  return HttpServerResponse.uint8Array(typeof file === "string" ? new TextEncoder().encode(file) : file, {
    contentType: contentTypes.get(path.slice(path.lastIndexOf(".") + 1)) ?? "application/octet-stream",
    headers: {
      ...(current ? { "cache-control": "public, max-age=31536000, immutable" } : publicHeaders([anyChangeTag])),
      // An SVG that is opened by itself is a page.
      "content-security-policy": "sandbox",
      "x-content-type-options": "nosniff",
    },
  })
})

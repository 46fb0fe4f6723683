import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Mime from "effect/http/Mime"
import * as Option from "effect/Option"
import { anyChangeTag, publicHeaders } from "../../../services/site/public/EdgeCache.ts"
import { Themes } from "../../../services/site/public/Themes.ts"

const contentTypeOf = (path: string): string => {
  // Effect's table has only the registered types, and icons go by an unregistered one.
  const type = path.endsWith(".ico")
    ? "image/x-icon"
    : Option.getOrElse(Mime.getType(path), () => "application/octet-stream")
  return type.startsWith("text/") ? `${type}; charset=utf-8` : type
}

/** `path` is `<theme>/<fingerprint>/<file>`, so a page that is still cached after a switch keeps its own styles. */
export const themeAsset = Effect.fnUntraced(function* (path: string) {
  // A service worker would outlive its theme, and answer requests in the site's place.
  if ("service-worker" in (yield* HttpServerRequest).headers) return undefined
  const [id = "", fingerprint = "", ...name] = path.split("/")
  const { file, current } = yield* (yield* Themes).asset(id, fingerprint, name.join("/"))
  if (file === undefined) return undefined
  return HttpServerResponse.uint8Array(typeof file === "string" ? new TextEncoder().encode(file) : file, {
    contentType: contentTypeOf(path),
    headers: {
      ...(current ? { "cache-control": "public, max-age=31536000, immutable" } : publicHeaders([anyChangeTag])),
      // An SVG or HTML file that is opened by itself is a page.
      "content-security-policy": "sandbox",
      "x-content-type-options": "nosniff",
    },
  })
})

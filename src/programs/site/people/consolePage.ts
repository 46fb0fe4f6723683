/**
 * The console's page, which holds the keys of whoever is signed in. A theme's script can ask for any address of the
 * site with the cookie, but it cannot read a page that the browser loads into a tab and isolates from its opener.
 */
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { consoleHeaders } from "../../../services/platform/ConsoleHeaders.ts"
import { consoleFiles, consoleKeyNames, consolePagePath } from "../../../services/site/ConsolePage.ts"
import { htmlType } from "../public/replies.ts"
import { consoleKeysOf, currentSignIn, fetchDestination } from "./browser.ts"

const pageWith = (meta: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">${meta}
<link rel="icon" href="${consoleFiles.icon}">
<link rel="stylesheet" href="${consoleFiles.styles}">
<script type="module" src="${consoleFiles.script}"></script>
<body>
<noscript>Pawl's console needs JavaScript.</noscript>
<div id="console"></div>
`

/** The keys are empty while nobody is signed in. */
const keyElements = Effect.gen(function* () {
  const signIn = yield* currentSignIn
  const keys = signIn && consoleKeysOf(signIn)
  return consoleKeyNames.map((name) => `\n<meta name="${name}" content="${keys?.[name] ?? ""}">`).join("")
})

const consolePage = Effect.gen(function* () {
  const isForTab = (yield* fetchDestination) === "document"
  return HttpServerResponse.text(pageWith(isForTab ? yield* keyElements : ""), {
    contentType: htmlType,
    headers: consoleHeaders,
  })
})

export const consoleRoute = HttpRouter.add("GET", consolePagePath, consolePage)

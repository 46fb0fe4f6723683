import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { uploadPartKey } from "../../../lib/site/backup/Files.ts"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { Grants } from "../../../services/site/packages/Grants.ts"
import { InstallPackage } from "../../../services/site/packages/InstallPackage.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { startAsActor } from "../commit.ts"
import { wakePlugins } from "../packages/events.ts"
import { inspectPackage } from "../packages/inspect.ts"
import { distrustKey, savePlugin, settleEvents, uninstallPackage } from "../packages/manage.ts"
import { listPackages } from "../packages/present.ts"
import { readPackage } from "../packages/readPackage.ts"
import { activateTheme, createThemePreview, saveThemeSettings } from "../packages/themes.ts"
import { changingRelease } from "../releases/pending.ts"

export const packages = HttpApiBuilder.group(SiteApi, "packages", (handlers) =>
  handlers.handleAll({
    list: () => listPackages,
    inspect: ({ payload }) => inspectPackage(payload.source),
    upload: Effect.fnUntraced(function* ({ payload }) {
      yield* readPackage(payload)
      const upload = yield* newId("upload")
      yield* Effect.catchTag((yield* Blobs).put(uploadPartKey(upload, 1), payload), "KeyBusy", Effect.die)
      return { upload }
    }),
    install: ({ payload }) => startAsActor(InstallPackage, payload),
    save: ({ params, payload }) => savePlugin(params.id, payload),
    uninstall: ({ params }) => uninstallPackage(params.id),
    retryEvents: ({ params }) => settleEvents(params.id, "retry"),
    discardEvents: ({ params, query }) => settleEvents(params.id, "discard", query.count),
    previewTheme: ({ params, payload }) => createThemePreview(params.id, payload?.settings),
    saveThemeSettings: ({ params, query, payload }) =>
      changingRelease(query.release, saveThemeSettings(params.id, payload.settings)),
    activateTheme: ({ params }) => activateTheme(params.id),
    keys: () => Grants.use((grants) => Effect.map(grants.keys, (keys) => ({ keys }))),
    trust: Effect.fnUntraced(function* ({ payload }) {
      const trusted = yield* (yield* Grants).trust({ ...payload, trustedAt: yield* Clock.currentTimeMillis })
      return yield* Effect.as(Effect.ignore(wakePlugins), trusted)
    }),
    distrust: ({ params }) => distrustKey(params.key),
  }),
)

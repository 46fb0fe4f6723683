import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { refuseForeignPage, refuseOtherScripts } from "../people/browser.ts"
import { readLink, setUp, useLink } from "../people/links.ts"
import { firstAdmin } from "../people/manage.ts"
import * as passkeys from "../people/passkeys.ts"
import * as passwords from "../people/passwords.ts"
import { meOf } from "../people/present.ts"

const guarded = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.andThen(refuseForeignPage, work)

export const signIn = HttpApiBuilder.group(SiteApi, "signIn", (handlers) =>
  handlers.handleAll({
    needsSetup: () => Effect.map(firstAdmin, (admin) => ({ needed: admin === undefined })),
    setUp: ({ payload }) => guarded(Effect.map(setUp(payload), meOf)),
    signIn: ({ payload }) => guarded(Effect.map(passwords.signIn(payload.email, payload.password), meOf)),
    passkeyOptions: () => guarded(passkeys.signInOptions),
    passkey: ({ payload }) => guarded(Effect.map(passkeys.signIn(payload), meOf)),
    signOut: () => guarded(Effect.andThen(refuseOtherScripts, passwords.signOut)),
    readLink: ({ payload }) =>
      guarded(
        Effect.map(readLink(payload.token), ({ purpose, person }) => ({
          purpose,
          person: person ? { email: person.email, name: person.name } : null,
        })),
      ),
    useLink: ({ payload }) => guarded(Effect.map(useLink(payload), meOf)),
  }),
)

import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Passkeys } from "../../../services/site/Passkeys.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { existingPerson } from "../people/manage.ts"
import { addPasskey, creationOptions, ownPasskeys, removePasskey, requirePasskeys } from "../people/passkeys.ts"
import { endSignIn, endSignIns, listSignIns } from "../people/signIns.ts"

const policy = Passkeys.use((passkeys) => passkeys.policy)

export const account = HttpApiBuilder.group(SiteApi, "account", (handlers) =>
  handlers.handleAll({
    passkeys: () => Effect.map(ownPasskeys, (passkeys) => ({ passkeys })),
    passkeyOptions: () => creationOptions,
    addPasskey: ({ payload }) => addPasskey(payload, payload.name),
    removePasskey: ({ params }) => removePasskey(params.id),
    signIns: () => CurrentActor.use(({ id }) => listSignIns(id)),
    endOtherSignIns: () => CurrentActor.use(({ id }) => endSignIns(id)),
    endSignIn: ({ params }) => endSignIn(params.id),
    signInsOf: ({ params }) => Effect.andThen(existingPerson(params.id), listSignIns(params.id)),
    endSignInsOf: ({ params }) => Effect.andThen(existingPerson(params.id), endSignIns(params.id)),
    policy: () => policy,
    savePolicy: ({ payload }) => Effect.andThen(requirePasskeys(payload.required), policy),
  }),
)

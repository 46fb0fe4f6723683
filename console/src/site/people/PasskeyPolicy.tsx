import { Button } from "@mantine/core"
import { confirm } from "../../shell/confirm.tsx"
import { Section } from "../../shell/Page.tsx"
import { useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"

export const usePasskeyPolicy = () => useRead(["passkey-policy"], site.account.policy()).data

const words = {
  optional: {
    title: "Passkeys are optional",
    description: "People can sign in with a password, or with a passkey that they add to their account.",
    change: "Require passkeys",
    consequence:
      "Everyone who signed in with a password must sign in again. Those who have no passkey add one before they can go on. Anyone who loses theirs needs a reset link.",
  },
  required: {
    title: "Passkeys are required",
    description: "A password serves only someone who has no passkey yet, and only to add one.",
    change: "Make them optional",
    consequence: "A password alone will sign anyone in again.",
  },
}

export const PasskeyPolicy = () => {
  const policy = usePasskeyPolicy()
  if (policy === undefined) return null
  const { title, description, change, consequence } = words[policy.required ? "required" : "optional"]
  const action = site.account.savePolicy({ payload: { required: !policy.required } })
  const ask = () => confirm({ title: `${change}?`, consequence, label: change, harmless: true, action })
  return (
    <Section
      title={title}
      description={description}
      actions={
        <Button variant="default" onClick={ask}>
          {change}…
        </Button>
      }
    />
  )
}

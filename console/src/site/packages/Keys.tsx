import { Box, Button, Code, Group, Text, TextInput } from "@mantine/core"
import type { TrustedKey } from "../../../../src/services/site/api/PackagesApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { formatDay } from "../../shell/Time.tsx"
import { site } from "../api.ts"

/** `signer` is the key of a package at hand. Without one, the key is typed. */
export const TrustForm = ({ signer, onDone }: { signer?: string; onDone?: () => void }) => {
  const { values, text } = useValues({ key: signer ?? "", name: "" })
  const trust = useAction(
    () => site.packages.trust({ payload: { key: values.key.trim(), name: values.name.trim() } }),
    {
      inline: true,
      onSuccess: () => onDone?.(),
    },
  )
  return (
    <DialogForm label="Trust this key" action={trust}>
      {signer ? (
        <Code translate="no" style={{ overflowWrap: "anywhere" }}>
          {signer}
        </Code>
      ) : (
        <TextInput label="Public key" placeholder="ed25519:…" required data-autofocus {...text("key", trust.error)} />
      )}
      <TextInput
        label="Whose key it is"
        description="A theme that it signs can run scripts with your sign-in. Compare it with the key that its owner gave you."
        required
        {...text("name", trust.error)}
      />
    </DialogForm>
  )
}

const askToDistrust = ({ key, name }: TrustedKey) =>
  confirm({
    title: `Stop trusting ${name}?`,
    consequence:
      "Plugins that this key signed are disabled. If it signed the active theme, the site goes back to the default theme.",
    label: "Stop trusting",
    action: site.packages.distrust({ params: { key } }),
    done: `${name} is no longer trusted.`,
  })

export const Keys = () => {
  const query = useRead(["package keys"], site.packages.keys())
  const add = (
    <Button variant="default" onClick={() => openDialog("Trust a key", <TrustForm onDone={closeDialog} />)}>
      Trust a key
    </Button>
  )
  return (
    <Section
      title="Trusted keys"
      description="A theme or plugin is installed only if it came with Pawl, or one of these signed it."
      actions={add}
    >
      <Loaded query={query}>
        {({ keys }) =>
          keys.length === 0 ? (
            <Text size="sm" c="dimmed">
              No key is trusted yet.
            </Text>
          ) : (
            keys.map((each) => (
              <Group key={each.key} gap="xs">
                <Box flex="1 1 16rem" miw={0}>
                  {each.name}, since {formatDay(each.trustedAt)}
                  <Text size="xs" c="dimmed" ff="monospace" translate="no" style={{ overflowWrap: "anywhere" }}>
                    {each.key}
                  </Text>
                </Box>
                <Button variant="default" size="xs" onClick={() => askToDistrust(each)}>
                  Stop trusting
                </Button>
              </Group>
            ))
          )
        }
      </Loaded>
    </Section>
  )
}

import { Button, Paper, SimpleGrid, Text, TextInput } from "@mantine/core"
import { Plus } from "lucide-react"
import { Link, useNavigate } from "react-router"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { Page } from "../../shell/Page.tsx"
import { useAction } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { site, useCollections } from "../api.ts"
import { nameFrom, nameInput } from "./fieldTypes.ts"

const NewCollection = () => {
  const navigate = useNavigate()
  const { values, text, set } = useValues({ label: "", id: "" })
  const create = useAction(() => site.collections.create({ payload: values }), {
    inline: true,
    onSuccess: ({ id }) => {
      closeDialog()
      return navigate(`/collections/${id}`)
    },
  })
  const relabel = (label: string) =>
    set({ label, ...(values.id === nameFrom(values.label) && { id: nameFrom(label) }) })
  return (
    <DialogForm label="Create" action={create}>
      <TextInput
        label="Label"
        placeholder="Recipes"
        required
        data-autofocus
        {...text("label", create.error)}
        onChange={({ target }) => relabel(target.value)}
      />
      <TextInput
        label="Name"
        description="In the API and in themes. It cannot be changed later."
        {...nameInput}
        {...text("id", create.error)}
      />
    </DialogForm>
  )
}

export default function Collections() {
  return (
    <Page
      title="Collections"
      description="The kinds of document that the site has, each with its own fields and addresses."
      actions={
        <Button leftSection={<Plus />} onClick={() => openDialog("New collection", <NewCollection />)}>
          New collection
        </Button>
      }
    >
      <Loaded query={useCollections()}>
        {(collections) => (
          <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
            {collections.map(({ id, label, urlPattern, fields }) => (
              <Paper
                key={id}
                className="card-link"
                component={Link}
                to={`/collections/${id}`}
                withBorder
                p="lg"
                c="inherit"
              >
                <Text ff="heading" fz={22} fw={500} lh={1.25}>
                  {label}
                </Text>
                <Text size="xs" c="dimmed" ff="monospace" truncate>
                  {urlPattern}
                </Text>
                <Text size="sm" c="dimmed" mt="md" lineClamp={2}>
                  {fields.map((field) => field.label).join(" · ")}
                </Text>
              </Paper>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Page>
  )
}

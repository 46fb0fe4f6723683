import { Navigate, useParams } from "react-router"
import { Page } from "../../shell/Page.tsx"
import { useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { site } from "../api.ts"

/** Leads to the editor from wherever only a document's id is known. */
export default function Locate() {
  const { id = "" } = useParams()
  return (
    <Page title="Document">
      <Loaded query={useRead(["title", id], site.documents.get({ params: { id } }))}>
        {({ collection }) => <Navigate to={`/content/${collection}/${id}`} replace />}
      </Loaded>
    </Page>
  )
}

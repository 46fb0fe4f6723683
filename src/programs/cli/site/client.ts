import { SiteApi } from "../../../services/site/SiteApi.ts"
import { clientOf } from "../client.ts"

export const siteClient = clientOf("site", SiteApi)

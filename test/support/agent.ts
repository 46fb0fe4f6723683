/** The official SDK's client, as an agent would use it. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"

export const generations = { "2026-07-28": { pin: "2026-07-28" }, "2025-11-25": "legacy" }

export const transportTo = (origin, options) => new StreamableHTTPClientTransport(new URL("/mcp", origin), options)

export const connect = async (transport, generation = "2026-07-28") => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: generations[generation] } })
  await client.connect(transport)
  /** Gives the tool's JSON, or `{ error }`. */
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input })
    return isError ? { error: content[0].text } : JSON.parse(content[0].text)
  }
  return { client, call }
}

/** What an app keeps of OAuth. `sentTo` is where it last sent its person's browser. */
export const oauthApp = (redirectUrl, more = {}) => {
  const app = {
    kept: {},
    sentTo: undefined,
    redirectUrl,
    clientMetadata: {
      client_name: "Quill",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    state: () => "some state",
    redirectToAuthorization: (url) => void (app.sentTo = url),
    invalidateCredentials: () => delete app.kept.tokens,
    ...more,
  }
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    app[name] = () => app.kept[name]
    app[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (app.kept[name] = value)
  }
  return app
}

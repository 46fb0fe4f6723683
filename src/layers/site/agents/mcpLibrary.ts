/** A dynamic import of the package itself would keep all of its exports in the bundle. */
export { createMcpHandler, McpServer } from "@modelcontextprotocol/server"

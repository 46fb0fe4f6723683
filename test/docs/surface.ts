/** What Pawl offers, read from the definitions that serve it. */
import * as Context from "effect/Context"
import * as HttpApi from "effect/http-api/HttpApi"
import { pawl } from "../../src/programs/cli/commands.ts"
import { needOf } from "../../src/services/cron/api/Auth.ts"
import { Needs } from "../../src/services/site/Access.ts"

const withThoseBelow = (command, above: Array<string>) => {
  const words = [...above, command.name]
  const { description, args = [], flags } = command.buildHelpDoc(words)
  const below = command.subcommands.flatMap((group) => group.commands).flatMap((one) => withThoseBelow(one, words))
  const isMenu = below.length > 0 && words.length < 3
  return isMenu ? below : [{ name: words.join(" "), description, args, flags }, ...below]
}

export const listCommands = async () => withThoseBelow(await pawl([]), [])

const cronNeeds = {
  OperatorAuth: (endpoint) => `${needOf(endpoint).role}${needOf(endpoint).scheduler ? " or scheduler" : ""}`,
  MetricsAuth: () => "viewer, or the metrics token",
  GateAuth: () => "the gate token",
}

export const routesOf = (api) => {
  const routes = []
  HttpApi.reflect(api, {
    onGroup: () => {},
    onEndpoint: ({ endpoint: { method, path, annotations }, middleware }) => {
      const token = [...middleware]
        .map(({ key }) => cronNeeds[key.split("/").at(-1)]?.({ method, annotations }))
        .find(Boolean)
      const needs = token ?? Context.getOrUndefined(annotations, Needs) ?? "nothing"
      routes.push({ route: `${method} ${path.replace(/:(\w+)/g, "<$1>")}`, needs })
    },
  })
  return routes
}

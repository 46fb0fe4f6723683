/** The one HTTP client of both Workers. */
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"

export const layer: Layer.Layer<HttpClient.HttpClient> = Layer.provide(FetchHttpClient.layer, [
  // A redirect could take a secret to another host, and a cached reply could pass for a job that ran.
  Layer.succeed(FetchHttpClient.RequestInit, { redirect: "manual", cache: "no-store" }),
  // Its spans would hold the address, and a webhook's address is a secret.
  Layer.succeed(HttpClient.TracerDisabledWhen, () => true),
])
